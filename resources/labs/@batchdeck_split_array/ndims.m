function count = ndims(array)
count = numel(size(array));
end
