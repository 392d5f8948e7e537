function result = any(varargin) %#ok<STOUT>
error('any cannot take a Composite. Read its values first, as x{k} or x(:).');
end
