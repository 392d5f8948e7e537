function result = batchdeck_apply_gathered(name, inputs)
% Calls the function with that name on the inputs, with each distributed or codistributed one gathered.
for k = find(cellfun(@(input) isa(input, 'batchdeck_split_array'), inputs))
    inputs{k} = gather(inputs{k});
end
result = feval(name, inputs{:});
end
