function job = submit_script(script, variables, options)
name = regexprep(script, '\.m$', '');
file = which([name '.m']);
if isempty(file)
    error('There is no script %s.m in the current directory or on the path.', name);
end
[~, option_values] = batchdeck.internal.build_flags(options);
if isfield(option_values, 'workspace')
    variables = option_values.workspace;
end
code = fileread(file);
for variable = reshape(fieldnames(variables), 1, [])
    if ~batchdeck.internal.can_save(variables.(variable{1}))
        variables = rmfield(variables, variable{1});
        if ~isempty(regexp(code(double(code) < 128), ['\<' variable{1} '\>'], 'once'))
            fprintf(2, 'The variable "%s" is or holds an object, so the script does not get it.\n', variable{1});
        end
    end
end
variables.batchdeck_none = []; % Octave cannot load a file without variables
handles = cellfun(@func2str, batchdeck.internal.find_handles(struct2cell(variables)), 'UniformOutput', false);
job = batchdeck.internal.submit_file(file, strjoin([{name}, handles], ' '), 'batchdeck_workspace.mat', variables, options, {});
end
