function count = length(array)
count = max(size(array)) * all(size(array) > 0);
end
