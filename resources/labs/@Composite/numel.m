function count = numel(values, varargin)
count = numel(values.labs);
if nargin > 1
    count = numel(values.labs(varargin{:}));
end
end
