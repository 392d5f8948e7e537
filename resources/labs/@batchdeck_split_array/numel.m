function count = numel(array, varargin)
if nargin > 1
    batchdeck_refuse_operation('Indexing');
end
count = prod(size(array));
end
