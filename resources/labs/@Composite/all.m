function result = all(varargin) %#ok<STOUT>
error('all cannot take a Composite. Read its values first, as x{k} or x(:).');
end
