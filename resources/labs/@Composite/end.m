function last = end(values, ~, ~)
last = numel(values.labs);
end
