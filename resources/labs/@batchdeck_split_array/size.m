function varargout = size(array, varargin)
if numel(varargin) > 1 || ~all(cellfun(@(dimension) ~isobject(dimension) && isrow(dimension), varargin))
    error('The dimensions given to size must be one row of plain numbers.');
end
[varargout{1:max(nargout, 1)}] = batchdeck_size(batchdeck_get_size(array), varargin{:});
end
