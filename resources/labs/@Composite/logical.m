function result = logical(varargin) %#ok<STOUT>
error('A Composite cannot be a condition. Read its values first, as x{k} or x(:).');
end
