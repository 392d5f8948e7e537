function concatenated = gcat(value, dimension, varargin)
% gcat(VALUE [, DIMENSION [, TARGET]]) joins the labs' values, side by side by default.
if nargin < 2
    dimension = 2;
end
concatenated = gop(@(left, right) cat(dimension, left, right), value, varargin{:});
end
