function varargout = dfeval(f, varargin)
% [y1, ...] = batchdeck.dfeval(@f, {A1, A2, ...}, {B1, B2, ...}, OPTION, VALUE, ...) calls f(A1, B1), f(A2, B2) and so
% on as the tasks of one job, and waits. Each output is a column of cells. The options are those of batchdeck.batch.
count = find([~cellfun(@iscell, varargin), true], 1) - 1;
lengths = cellfun(@numel, varargin(1:count));
if count == 0 || any(lengths ~= lengths(1)) || lengths(1) == 0
    error('Give a cell array for each argument of the function, with one value for each task.');
end
columns = cellfun(@(list) list(:), varargin(1:count), 'UniformOutput', false);
job = batchdeck.internal.submit_calls(f, max(nargout, 1), num2cell([columns{:}], 2), varargin(count + 1:end), ...
    {'--range', sprintf('1:%d', lengths(1))});
wait(job);
varargout = num2cell(fetchOutputs(job), 1);
delete(job);
end
