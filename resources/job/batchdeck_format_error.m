function [summary, trace] = batchdeck_format_error(exception)
% Returns a one-line summary with the location in the user's code, and the error with its stack trace.
message = strrep(exception.message, 'batchdeck_staged_', '');
trace = sprintf('error: %s\n', message);
summary = strtrim(regexprep(message, '\s+', ' '));
summary = summary(1:min(end, 300));
location = '';
for frame = reshape(batchdeck_frames(exception.stack), 1, [])
    trace = [trace sprintf('    %s at line %d\n', frame.name, frame.line)]; %#ok<AGROW>
    [~, name, extension] = fileparts(frame.file);
    is_library = ~isempty(regexp(frame.file, '/share/octave/|/toolbox/', 'once'));
    if isempty(location) && ~is_library && frame.line > 0
        location = sprintf(' (%s%s, line %d)', name, extension, frame.line);
    end
end
summary = [summary location];
end
