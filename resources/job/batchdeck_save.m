function batchdeck_save(file, variables) %#ok<INUSD>
% Saves the fields of variables to file. The format that Octave and MATLAB both read does not support every type.
warning_state = warning();
cleanup = onCleanup(@() warning(warning_state));
warning('off', 'all');
try
    save(file, '-struct', 'variables', '-v7');
catch
    if exist('OCTAVE_VERSION', 'builtin')
        save(file, '-struct', 'variables', '-binary');
    else
        save(file, '-struct', 'variables', '-v7.3');
    end
end
end
