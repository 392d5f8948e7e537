function is_empty = isempty(array)
is_empty = any(size(array) == 0);
end
