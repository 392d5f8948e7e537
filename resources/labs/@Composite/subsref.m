function varargout = subsref(values, subscripts)
if strcmp(subscripts(1).type, '.')
    error('A Composite is read as x{k}.');
end
indices = 1:numel(values.labs);
indices = indices(subscripts(1).subs{:});
parts = cell(1, numel(indices));
for k = 1:numel(indices)
    if isempty(values.keys{indices(k)})
        error('The Composite has no value on lab %d.', indices(k));
    end
    parts{k} = batchdeck_call_worker(values.labs(indices(k)), struct('task', 'fetch', 'key', values.keys{indices(k)}));
end
if strcmp(subscripts(1).type, '()')
    varargout = {parts};
else
    varargout = parts;
end
if numel(subscripts) > 1
    varargout = {subsref(varargout{1}, subscripts(2:end))};
end
end
