function varargout = globalIndices(array, varargin)
[varargout{1:max(nargout, 1)}] = globalIndices(array.split{1}, varargin{:});
end
