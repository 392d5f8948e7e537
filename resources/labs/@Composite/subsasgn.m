function values = subsasgn(values, subscripts, value)
indices = 1:numel(values.labs);
if numel(subscripts) > 1 || ~strcmp(subscripts.type, '{}') || ~isscalar(indices(subscripts.subs{:}))
    error('A Composite is set as x{k} = value.');
end
k = indices(subscripts.subs{:});
key = batchdeck_new_key();
batchdeck_call_worker(values.labs(k), struct('task', 'store', 'variables', struct(key, {value})));
values.keys{k} = key;
values.guards{k} = batchdeck_create_guard(key, values.labs(k) == 0);
end
