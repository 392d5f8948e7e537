function directory = scratch()
% Creates a private temporary directory at directory.path, which is deleted with the last copy of this struct.
[~, path] = system('mktemp -d');
path = strtrim(path);
directory = struct('path', path, 'guard', onCleanup(@() remove_directory(path)));
end

function remove_directory(path)
if exist('OCTAVE_VERSION', 'builtin')
    confirm_recursive_rmdir(false, 'local');
end
[~] = rmdir(path, 's');
end
