function name = batchdeck_use_staged(name)
% Adds the staged copies to the path, each beside a link to the private directory of its original. Returns the name
% by which the job's own file is to be called.
directories = unique(regexprep(batchdeck_originals(), '/[^/]*$', ''), 'stable');
for k = 1:numel(directories)
    staged_directory = sprintf('%s/.batchdeck/staged/%d', getenv('BATCHDECK_FOLDER'), k);
    if exist([directories{k} '/private'], 'dir') && exist('OCTAVE_VERSION', 'builtin')
        [~] = symlink([directories{k} '/private'], [staged_directory '/private']); % another process may have made it
    end
    addpath(staged_directory);
    if exist([staged_directory '/batchdeck_staged_' name '.m'], 'file')
        name = ['batchdeck_staged_' name];
    end
end
end
