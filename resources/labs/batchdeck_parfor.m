function results = batchdeck_parfor(body, range, max_workers, variables, plan)
% Runs a parfor loop that backend/octave/blocks.cpp has split, and returns the variables that it has assigned.
% Chunks of iterations go to any idle worker, and their results are merged in iteration order.
results = struct(plan.index, {range});
if isempty(range)
    return
end
steps = [];
if isnumeric(range) && isreal(range) && isrow(range)
    steps = [diff(double(range)), zeros(1, 0)];
end
if ~isrow(steps) || ~(all(steps > 0) || all(steps < 0))
    batchdeck_reject_variable(plan.index, 'its values are not a row of rising or falling numbers', 'Loop over 1:N, and index them.');
end
results.(plan.index) = range(end);
batchdeck_check_commands(plan.commands, variables);
for name = fieldnames(variables)'
    if isa(variables.(name{1}), 'Composite')
        batchdeck_reject_variable(name{1}, 'it is a Composite', 'Copy its values to a cell array first, as in c = x(:).');
    end
end
[arrays, variables] = batchdeck_prepare_slices(plan.sliced, variables, range);
[reductions, variables] = batchdeck_prepare_reductions(plan.reductions, variables);
outputs = arrays(cellfun(@(array) array.is_output, arrays));
for array = reshape(outputs(cellfun(@(array) array.exists, outputs)), 1, [])
    results.(array{1}.name) = array{1}.value;
end
variables.batchdeck_output_names = [plan.kept, cellfun(@(array) array.name, outputs, 'UniformOutput', false)];
for reduction = reductions
    results.(reduction{1}.name) = reduction{1}.value;
    variables.batchdeck_output_names(end + (1:2)) = {reduction{1}.name, reduction{1}.steps};
end

workers = min([batchdeck_state('workers') * (batchdeck_state('number') == 0), max_workers, numel(range)]);
boundaries = get_chunk_boundaries(numel(range), workers);
chunks = arrayfun(@(k) range(boundaries(k) + 1:boundaries(k + 1)), 1:numel(boundaries) - 1, 'UniformOutput', false);
inputs = @(k) build_chunk_inputs(chunks{k}, arrays, [variables.batchdeck_output_names, plan.kept_last(1:end * (k == numel(chunks)))]);
replies = cell(size(chunks));
if workers >= 1
    % Each chunk gets its own stream from these keys, so a seeded driver repeats its results.
    generators = batchdeck_random('save');
    is_used = false(size(generators));
    context = batchdeck_sync_workers();
    batchdeck_dispatch_request('call', 1:workers, struct('task', 'loop', 'body', body, 'variables', variables, ...
        'globals', batchdeck_globals(who('global')), 'context', context, 'keys', {batchdeck_random('draw')}));
else
    replies{1} = struct('output', '', 'errors', '', 'problem', [], 'value', body(batchdeck_merge_structs(variables, inputs(1))));
end
chunk_by_worker = zeros(1, workers);
dispatched_count = 0;
for k = 1:numel(chunks)
    while isempty(replies{k})
        reply = batchdeck_wait_for_reply(@batchdeck_print_output);
        if chunk_by_worker(reply.lab) == 0
            batchdeck_raise_error(reply);
        else
            replies{chunk_by_worker(reply.lab)} = reply;
        end
        if ~isempty(reply.problem)
            dispatched_count = numel(chunks);
        elseif dispatched_count < numel(chunks)
            dispatched_count = dispatched_count + 1;
            chunk_by_worker(reply.lab) = dispatched_count;
            batchdeck_dispatch_request('call', reply.lab, struct('task', 'iterations', 'chunk', dispatched_count, 'variables', inputs(dispatched_count)));
        end
    end
    batchdeck_print_output(replies{k});
    batchdeck_raise_error(translate_undefined_error(replies{k}));
    value = replies{k}.value;
    replies{k} = [];
    if workers >= 1
        is_used = is_used | value.batchdeck_used_generators;
    end
    % Inlined, since a function would copy the whole array for each chunk.
    for array = reshape(outputs(cellfun(@(array) isfield(value, array.name), outputs)), 1, [])
        name = array{1}.name;
        part = value.(name);
        subscripts = array{1}.get_output_subscripts(chunks{k}, part);
        if isempty(subscripts)
            continue
        elseif isfield(results, name)
            array{1}.check_slice_shape(results.(name), part);
            if isstruct(part) && ~isequal(get_field_names(results.(name)), fieldnames(part))
                [results.(name), part] = align_fields(results.(name), part);
            end
        end
        results.(name)(subscripts{:}) = part;
    end
    for reduction = reductions
        results.(reduction{1}.name) = reduction{1}.merge_chunk(results.(reduction{1}.name), value);
    end
    for name = [plan.kept, plan.kept_last]
        if isfield(value, name{1})
            results.(name{1}) = value.(name{1});
        end
    end
end
% As in a serial loop, the driver's generators advance only if the loop has used them.
if workers >= 1
    batchdeck_random('restore', generators, ~is_used);
end
end

function boundaries = get_chunk_boundaries(count, workers)
% Chunks shrink, so that the workers finish together. They do not depend on timing, so that sums round the same
% way in each run.
boundaries = 0;
while boundaries(end) < count
    boundaries(end + 1) = min(boundaries(end) + ceil(max((count - boundaries(end)) / (3 * workers), count / (50 * workers))), count); %#ok<AGROW>
end
end

function inputs = build_chunk_inputs(chunk, arrays, output_names)
inputs = struct('batchdeck_range', chunk, 'batchdeck_output_names', {output_names});
for array = arrays
    inputs = batchdeck_merge_structs(inputs, array{1}.get_chunk_inputs(chunk));
end
end

function reply = translate_undefined_error(reply)
% The rewritten loop appends _in_parfor to the temporary variables that may be read before assignment.
if ~isempty(reply.problem) && ~isempty(strfind(reply.problem.identifier, 'ndefined'))
    name = regexp(reply.problem.message, '''(\w+)_in_parfor''', 'tokens', 'once');
    try
        if ~isempty(name)
            batchdeck_reject_variable(name{1}, 'an iteration uses it without having assigned it', 'Assign it at the start of the loop.');
        end
    catch exception
        [reply.problem.message, reply.problem.identifier] = deal(exception.message, exception.identifier);
    end
end
end

function names = get_field_names(value)
names = {};
if isstruct(value)
    names = fieldnames(value);
end
end

function [full_array, part] = align_fields(full_array, part)
if isempty(full_array)
    full_array = part([]);
end
for name = fieldnames(part)'
    if ~isfield(full_array, name{1})
        full_array(1).(name{1}) = [];
    end
end
for name = fieldnames(full_array)'
    if ~isfield(part, name{1})
        part(1).(name{1}) = [];
    end
end
part = orderfields(part, fieldnames(full_array));
end
