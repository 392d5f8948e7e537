function result = isequal(varargin) %#ok<STOUT>
error('isequal cannot take a Composite. Read its values first, as x{k} or x(:).');
end
