function count = length(values)
count = numel(values.labs);
end
