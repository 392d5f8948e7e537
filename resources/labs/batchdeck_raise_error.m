function batchdeck_raise_error(reply, prefix)
% Raises the error of a worker's reply, if it has one, with the worker's frames on top of the current stack.
exception = reply.problem;
if isempty(exception)
    return
elseif nargin > 1
    exception.message = [prefix exception.message];
end
exception.stack = [exception.stack; batchdeck_frames(dbstack('-completenames'))];
rethrow(exception);
end
