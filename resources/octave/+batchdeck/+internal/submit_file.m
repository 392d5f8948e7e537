function job = submit_file(file, required_names, saved_name, saved, options, flags) %#ok<INUSL>
% Submits file with the user's code that `required_names` depend on, and with the fields of `saved` in a file.
[option_flags, option_values] = batchdeck.internal.build_flags(options);
directory = batchdeck.internal.scratch();
data_file = fullfile(directory.path, saved_name);
if exist('OCTAVE_VERSION', 'builtin')
    save(data_file, '-struct', 'saved', '-binary');
else
    save(data_file, '-struct', 'saved');
end
attached = setdiff([find_required_files(required_names), {data_file}], {file});
% A local job runs in the caller's working directory by default.
if ~isfield(option_values, 'profile')
    option_values.profile = strtrim(batchdeck.internal.bdeck({'profile', 'default'}));
end
profile = jsondecode(batchdeck.internal.bdeck({'profile', 'show', option_values.profile, '--json'}));
if ~isfield(option_values, 'currentfolder') && ~(isfield(profile, 'connection') && isfield(profile.connection, 'host'))
    option_flags{end + 1} = ['--workdir=' pwd()];
end
job = batchdeck.Job(batchdeck.internal.submit([{'submit', ['--function=' file]}, flags, option_flags, strcat('--attach=', attached)]));
end

function files = find_required_files(text)
% Returns the user's .m files that text references, directly or transitively.
files = {};
seen = {};
names = regexp(text, '[A-Za-z]\w*', 'match');
while ~isempty(names)
    seen = union(seen, names);
    found = cellfun(@(name) which([name '.m']), unique(names), 'UniformOutput', false);
    found = found(~cellfun(@isempty, regexp(found, '\.m$', 'once')) & cellfun(@isempty, regexp(found, '/share/octave/|/toolbox/', 'once')));
    files = [files, reshape(found, 1, [])]; %#ok<AGROW>
    text = strjoin(cellfun(@fileread, found, 'UniformOutput', false), ' ');
    names = setdiff(regexp(text(double(text) < 128), '[A-Za-z]\w*', 'match'), seen);
end
end
