function job = submit_calls(f, count, inputs, options, flags)
% `inputs` has a cell array of arguments for each task.
if ischar(f)
    f = str2func(f);
end
if ~batchdeck.internal.can_save({f, inputs})
    error('The function or an argument is or holds an object, such as a map, which Octave cannot send.');
end
names = cellfun(@func2str, batchdeck.internal.find_handles([{f}, reshape(inputs{1}, 1, [])]), 'UniformOutput', false);
[~, option_values] = batchdeck.internal.build_flags(options);
if ~isfield(option_values, 'name')
    options = [options, {'Name', names{1}(1:min(end, 100))}];
end
% An anonymous function is saved by value, and any other by name, which resolves to its copy on the cluster.
saved = struct('f', f, 'inputs', {inputs});
if names{1}(1) ~= '@'
    saved.f = names{1};
end
wrapper_file = fullfile(fileparts(mfilename('fullpath')), 'batchdeck_apply.m');
job = batchdeck.internal.submit_file(wrapper_file, strjoin(names, ' '), 'batchdeck_calls.mat', saved, options, [flags, {sprintf('--args=%d', count)}]);
end
