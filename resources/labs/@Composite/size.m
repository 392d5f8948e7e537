function varargout = size(values, varargin)
[varargout{1:max(nargout, 1)}] = size(values.labs, varargin{:});
end
