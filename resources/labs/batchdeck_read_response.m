function [kind, a, b, first_part, second_part] = batchdeck_read_response()
% Returns the runner's next frame. Raises an error for an 'error' or 'end' frame, or at end of input.
[kind, a, b, first_part, second_part] = batchdeck_read_frame();
if strcmp(kind, 'error')
    error('batchdeck:mismatch', '%s', first_part);
elseif strcmp(kind, 'end') || isempty(kind)
    [reason, details] = strtok(first_part, char(10));
    fprintf(2, '%s', details(2:end));
    error('batchdeck:pool', '%s', [reason repmat('The pool has stopped', 1, isempty(reason))]);
end
end
