classdef codistributor1d
    % How an array is split over the labs: the dimension, each lab's extent along it, and the global size.
    % The default is an even partition of the last dimension that is not 1.
    properties (SetAccess = private)
        Dimension = [];
        Partition = [];
        GlobalSize = [];
    end
    methods
        function codistributor = codistributor1d(varargin)
            varargin(end + 1:3) = {[]};
            [codistributor.Dimension, codistributor.Partition, codistributor.GlobalSize] = varargin{:};
        end

        function codistributor = batchdeck_apply_defaults(codistributor, sizes, labs)
            if isempty(codistributor.Dimension)
                codistributor.Dimension = max([find(sizes ~= 1, 1, 'last'), 2 * all(sizes == 1)]);
            end
            codistributor.GlobalSize = sizes;
            sizes(end + 1:codistributor.Dimension) = 1;
            count = sizes(codistributor.Dimension);
            if isempty(codistributor.Partition)
                codistributor.Partition = floor(count / labs) + ((1:labs) <= mod(count, labs));
            elseif numel(codistributor.Partition) ~= labs || sum(codistributor.Partition) ~= count
                error('The partition must have %d parts that add up to %d.', labs, count);
            end
        end

        function [indices, last] = globalIndices(codistributor, dimension, lab)
            if nargin < 3
                lab = labindex();
            end
            sizes = [codistributor.GlobalSize, ones(1, dimension)];
            [first, last] = deal(1, sizes(dimension));
            if dimension == codistributor.Dimension
                [first, last] = deal(sum(codistributor.Partition(1:lab - 1)) + 1, sum(codistributor.Partition(1:lab)));
            end
            indices = first:last;
            if nargout > 1
                indices = first;
            end
        end

        function part = batchdeck_extract_part(codistributor, full_array, lab)
            subscripts = repmat({':'}, 1, max(ndims(full_array), codistributor.Dimension));
            subscripts{codistributor.Dimension} = globalIndices(codistributor, codistributor.Dimension, lab);
            part = full_array(subscripts{:});
        end
    end
end
