function value = batchdeck_gather_value(value)
% Converts value so that it outlives the labs: a Composite becomes a cell array, and a distributed array is gathered.
if isa(value, 'Composite')
    parts = cell(size(value));
    parts(exist(value)) = value(exist(value));
    value = parts;
else
    value = gather(value);
end
end
