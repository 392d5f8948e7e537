function has_value = exist(values, labs)
% Whether each of the labs has a value.
has_value = ~cellfun(@isempty, values.keys);
if nargin > 1
    has_value = has_value(labs);
end
end
