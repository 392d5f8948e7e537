function [arrays, variables] = batchdeck_prepare_slices(array_plans, variables, range)
% Removes a parfor loop's sliced arrays from the broadcast variables. Each array then has
% get_chunk_inputs(chunk), which returns a chunk's input variables, and get_output_subscripts(chunk, part), which
% returns the subscripts of its output, if any. check_slice_shape(full_array, part) rejects a part whose iterations
% read less data than they would in a serial loop.
arrays = cell(1, 0);
for k = 1:numel(array_plans)
    array = array_plans{k};
    array.offset_variable = sprintf('batchdeck_before%d', k);
    array.exists = isfield(variables, array.name);
    array.value = [];
    if array.exists
        array.value = variables.(array.name);
    end
    array.offset = array.sign * get_slice_offset(array, variables);
    array.sizes = get_slice_sizes(array, array.value);
    indices = double(range([1, end])) + array.offset;
    is_array = isnumeric(array.value) || islogical(array.value) || ischar(array.value) || iscell(array.value) || isstruct(array.value);
    can_slice = is_array && all(range == round(range)) && array.offset == round(array.offset);
    if array.is_output && ~can_slice
        batchdeck_reject_variable(array.name, 'it is not an array, or its index is not one whole number', ...
            'Fill a cell array in the loop, and copy from that afterwards.');
    elseif array.is_output || (can_slice && min(indices) >= 1 && max(indices) <= array.sizes(array.shape == 'i'))
        if array.exists
            variables = rmfield(variables, array.name);
        end
        array.get_chunk_inputs = @(chunk) get_chunk_inputs(array, chunk);
        array.get_output_subscripts = @(chunk, part) get_output_subscripts(array, chunk, part);
        array.check_slice_shape = @(full_array, part) check_slice_shape(array, full_array, part);
        arrays{end + 1} = array; %#ok<AGROW>
    else
        variables.(array.offset_variable) = 0; % broadcast unsliced, so that errors report the original indices
    end
end
end

function offset = get_slice_offset(array, variables)
offset = array.offset;
if ischar(offset) && isfield(variables, offset)
    offset = variables.(offset);
end
if isnumeric(offset) && isscalar(offset)
    offset = double(offset);
else
    offset = NaN;
end
end

function sizes = get_slice_sizes(array, value)
% The last index spans all remaining dimensions.
sizes = [size(value), ones(size(array.shape))];
count = numel(array.shape);
sizes = [sizes(1:count - 1), prod(sizes(count:end))];
end

function [first, last] = get_chunk_bounds(array, chunk)
indices = double(chunk([1, end])) + array.offset;
first = max(min(indices), 1);
last = max(indices);
end

function inputs = get_chunk_inputs(array, chunk)
[first, last] = get_chunk_bounds(array, chunk);
inputs = struct(array.offset_variable, first - 1);
if array.exists && isequal(size(array.value), [0, 0])
    inputs.(array.name) = array.value;
elseif array.exists
    subscripts = repmat({':'}, size(array.shape));
    subscripts{array.shape == 'i'} = first:min(last, array.sizes(array.shape == 'i'));
    inputs.(array.name) = array.value(subscripts{:});
end
end

function subscripts = get_output_subscripts(array, chunk, part)
sizes = get_slice_sizes(array, part);
subscripts = {};
if sizes(array.shape == 'i') == 0
    return
elseif any(sizes ~= array.sizes & array.shape == 'm')
    reject_growth(array);
end
subscripts = arrayfun(@(count) 1:count, sizes, 'UniformOutput', false);
subscripts(array.shape == ':') = {':'};
subscripts{array.shape == 'i'} = get_chunk_bounds(array, chunk) - 1 + (1:sizes(array.shape == 'i'));
end

function check_slice_shape(array, full_array, part)
if array.is_read_whole && ~isempty(full_array) && (any(get_slice_sizes(array, full_array) ~= get_slice_sizes(array, part) & array.shape == ':') ...
        || (isstruct(full_array) && ~all(isfield(part, fieldnames(full_array)))))
    reject_growth(array);
end
end

function reject_growth(array)
batchdeck_reject_variable(array.name, 'it grows, and what an iteration reads of it depends on how far', ...
    'Give it its full size and all its fields before the loop.');
end
