function array = distributed(full_array, dimension_or_layout)
% An array that is split over the labs, as represented in the driver. Inside spmd, it is a codistributed.
% distributed(ARRAY) splits it along the last dimension that is not 1, and distributed(ARRAY, DIM) along DIM.
if nargin < 2
    dimension_or_layout = [];
end
if isa(full_array, 'Composite') && iscell(dimension_or_layout)
    [parts, layout] = deal(full_array, dimension_or_layout);
else
    full_array = gather(full_array);
    parts = Composite();
    codistributor = batchdeck_apply_defaults(codistributor1d(dimension_or_layout), size(full_array), numel(parts));
    for lab = 1:numel(parts)
        parts = subsasgn(parts, substruct('{}', {lab}), batchdeck_extract_part(codistributor, full_array, lab));
    end
    layout = batchdeck_get_layout(codistributor);
end
array = class(struct('parts', {{parts}}, 'layout', {layout}), 'distributed', batchdeck_split_array());
end
