function batchdeck_save_variables()
% Saves the variables that a script has left in task-output/variables.mat. Those of up to 8000 bytes also go to TASK.json.
batchdeck_exit_if_forked();
variables = struct();
json_values = struct();
evalin('base', 'batchdeck_variable_names = builtin(''who'');'); % as a bare expression, it would set ans
for name = reshape(setdiff(evalin('base', 'batchdeck_variable_names'), {'batchdeck_variable_names'}), 1, [])
    value = evalin('base', name{1});
    if isa(value, 'Composite') || isa(value, 'distributed')
        try
            value = batchdeck_gather_value(value);
        catch exception
            fprintf(2, 'The variable "%s" cannot be read from the workers, so it is left out: %s\n', name{1}, exception.message);
            continue
        end
    end
    if isa(value, 'batchdeck_pool')
        continue
    elseif exist('OCTAVE_VERSION', 'builtin') && ~can_save(value)
        fprintf(2, 'Octave cannot save the variable "%s", so it is left out.\n', name{1});
        continue
    end
    variables.(name{1}) = value;
    info = whos('value');
    json_values.(name{1}) = value;
    if info.bytes > 8000
        json_values.(name{1}) = struct('type', class(value), 'text', [regexprep(sprintf('%dx', size(value)), 'x$', ' ') class(value)]);
    end
end
output_directory = [getenv('BATCHDECK_FOLDER') '/task-output/'];
batchdeck_save([output_directory 'variables.mat'], variables);
batchdeck_write([output_directory getenv('BATCHDECK_TASK') '.json'], batchdeck_json(json_values));
end

function is_savable = can_save(value)
is_savable = true;
try
    if ~(isnumeric(value) || ischar(value) || islogical(value))
        [~] = save('-binary', '-', 'value');
    end
catch
    is_savable = false;
end
end
