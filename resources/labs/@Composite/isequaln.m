function result = isequaln(varargin) %#ok<STOUT>
error('isequaln cannot take a Composite. Read its values first, as x{k} or x(:).');
end
