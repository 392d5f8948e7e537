function array = batchdeck_build(part, codistributor, varargin)
% codistributed.build: joins the labs' parts.
if nargin < 2
    codistributor = codistributor1d(2);
end
[dimension, partition, sizes] = deal(codistributor.Dimension, codistributor.Partition, codistributor.GlobalSize);
if isempty(sizes)
    dimension = max([dimension, 2 * isempty(dimension)]);
    partition = gcat(size(part, dimension));
    sizes = [size(part), ones(1, dimension - ndims(part))];
    sizes(dimension) = sum(partition);
end
codistributor = batchdeck_apply_defaults(codistributor1d(dimension, partition), sizes, numlabs());
sizes(codistributor.Dimension) = numel(globalIndices(codistributor, codistributor.Dimension));
if ~isequal(arrayfun(@(k) size(part, k), 1:numel(sizes)), sizes)
    error('The part of lab %d must have the size %s.', labindex(), mat2str(sizes));
end
array = codistributed(part, codistributor, true);
end
