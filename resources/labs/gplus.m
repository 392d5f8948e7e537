function total = gplus(value, varargin)
% gplus(VALUE [, TARGET]) is the sum over the labs.
total = gop(@plus, value, varargin{:});
end
