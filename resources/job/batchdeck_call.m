function batchdeck_call()
% Calls the function that the BATCHDECK_ variables name, in Octave or MATLAB. Writes its outputs to
% task-output/TASK.mat and TASK.json, and a one-line error summary to TASK.error.
output_prefix = fullfile(getenv('BATCHDECK_FOLDER'), 'task-output', getenv('BATCHDECK_TASK'));
role = getenv('BATCHDECK_ROLE');
try
    [name, output_count, extra_arguments, order] = batchdeck_function();
    % Each MATLAB starts with the same stream, and so does each Octave if .octaverc sets a seed.
    if ~strcmp(getenv('BATCHDECK_INPUT_TYPE'), 'none')
        batchdeck_random('seed', batchdeck_random('draw'), str2double(getenv('BATCHDECK_TASK')));
    end
    if strcmp(role, 'driver')
        batchdeck_define_functions();
    end
    if isempty(output_count)
        batchdeck_write([output_prefix '.json'], 'null'); % a script has no result, and may end with exit
        batchdeck_run_script(name);
        return
    end
    inputs = [get_task_inputs(), extra_arguments];
    inputs = inputs(order);
    outputs = cell(1, output_count);
    batchdeck_profile('resume');
    if output_count == 0
        feval(name, inputs{:});
    else
        [outputs{:}] = feval(name, inputs{:});
    end
    batchdeck_exit_if_forked();
    batchdeck_profile('pause');
    for k = find(cellfun(@(output) isa(output, 'Composite') || isa(output, 'distributed'), outputs))
        outputs{k} = batchdeck_gather_value(outputs{k});
    end
    batchdeck_finish();
    batchdeck_save([output_prefix '.mat'], struct('outputs', {outputs}));
    if numel(outputs) == 1
        batchdeck_write([output_prefix '.json'], batchdeck_json(outputs{1}));
    elseif isempty(outputs)
        batchdeck_write([output_prefix '.json'], 'null');
    else
        batchdeck_write([output_prefix '.json'], batchdeck_json(outputs));
    end
catch exception
    batchdeck_exit_if_forked();
    [summary, trace] = batchdeck_format_error(exception);
    fprintf(2, '%s', trace);
    if strcmp(role, 'lab')
        summary = sprintf('Lab %s: %s', getenv('BATCHDECK_TASK'), summary);
    end
    batchdeck_finish();
    batchdeck_write([output_prefix '.error'], [summary char(10)]);
    exit(1);
end
end

function batchdeck_run_script(name)
% The package for Octave's prompt attaches the variables that a script starts with.
workspace_file = fullfile(getenv('BATCHDECK_FOLDER'), 'batchdeck_workspace.mat');
saves_variables = strcmp(getenv('BATCHDECK_ROLE'), 'driver') || exist(workspace_file, 'file');
if exist(workspace_file, 'file')
    evalin('base', 'load(fullfile(getenv(''BATCHDECK_FOLDER''), ''batchdeck_workspace.mat'')); clear batchdeck_none');
end
exit_functions = [{'batchdeck_finish'}, repmat({'batchdeck_save_variables'}, 1, saves_variables)];
set_exit_functions(exit_functions, true);
batchdeck_profile('resume');
try
    if isvarname(name)
        evalin('base', name);
    else
        source(file_in_loadpath([name '.m']), 'base'); % only Octave runs a my-script.m
    end
catch exception
    set_exit_functions(exit_functions, false);
    if saves_variables
        try
            batchdeck_save_variables();
        catch save_exception
            fprintf(2, 'The variables cannot be saved: %s\n', save_exception.message);
        end
    end
    rethrow(exception);
end
set_exit_functions(exit_functions, false);
cellfun(@feval, exit_functions);
end

function set_exit_functions(names, is_registered)
if exist('OCTAVE_VERSION', 'builtin')
    cellfun(@(name) atexit(name, is_registered), names);
end
end

function inputs = get_task_inputs()
inputs = {};
if strcmp(getenv('BATCHDECK_INPUT_TYPE'), 'text')
    inputs = {getenv('BATCHDECK_INPUT')};
elseif strcmp(getenv('BATCHDECK_INPUT_TYPE'), 'numbers')
    inputs = batchdeck_numbers(strsplit(getenv('BATCHDECK_INPUTS'), char(31)));
end
end
