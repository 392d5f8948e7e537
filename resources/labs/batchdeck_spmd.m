function results = batchdeck_spmd(body, sizes, variables, plan)
% Runs an spmd block that backend/octave/blocks.cpp has split. Returns a Composite or a distributed array for each
% variable that it has assigned.
batchdeck_check_commands(plan.commands, variables);
workers = batchdeck_state('workers') * (batchdeck_state('number') == 0);
if ~isempty(sizes) && sizes(1) > workers
    error('batchdeck:refused', 'This spmd block needs %d labs, and has %d.', sizes(1), workers);
end
labs = 1:min([workers, sizes(max(end, 1):end)]);
request = struct('task', 'block', 'body', body, 'key', batchdeck_new_key(), 'held', struct('name', {}, 'keys', {}, 'layout', {}));
for name = fieldnames(variables)'
    value = variables.(name{1});
    layout = {};
    if isa(value, 'distributed')
        [value, layout] = batchdeck_parts(value);
    end
    if isa(value, 'Composite')
        if ~isempty(layout) && numel(value) ~= max(numel(labs), 1)
            error('batchdeck:refused', '"%s" is split over %d labs, and this spmd block has %d.', name{1}, numel(value), numel(labs));
        end
        request.held(end + 1) = struct('name', name{1}, 'keys', {batchdeck_keys(value)}, 'layout', {layout});
        variables = rmfield(variables, name{1});
    end
end
request.variables = variables;
if isempty(labs)
    labs = 0;
    layouts = {run_locally(request)};
else
    request.context = batchdeck_sync_workers();
    generators = batchdeck_random('save');
    request.keys = batchdeck_random('draw');
    batchdeck_random('restore', generators);
    layouts = run_on_labs(labs, request);
end

results = struct();
names = cellfun(@fieldnames, layouts, 'UniformOutput', false);
for name = reshape(unique(vertcat(names{:})), 1, [])
    has_value = cellfun(@(layout) isfield(layout, name{1}), layouts);
    results.(name{1}) = Composite(labs, [request.key name{1}], has_value);
    if all(has_value) && ~isempty(layouts{1}.(name{1}))
        results.(name{1}) = distributed(results.(name{1}), layouts{1}.(name{1}));
    end
end
end

function layouts = run_locally(request)
[index, count] = deal(labindex(), numlabs());
cleanup = onCleanup(@() set_lab_identity(index, count));
set_lab_identity(1, 1);
layouts = batchdeck_execute_request(request);
end

function set_lab_identity(index, count)
batchdeck_state('labindex', index);
batchdeck_state('numlabs', count);
end

function layouts = run_on_labs(labs, request)
batchdeck_dispatch_request('block', labs, request);
replies = cell(size(labs));
failed_reply = [];
for k = labs
    reply = batchdeck_wait_for_reply(@print_with_lab);
    replies{reply.lab} = reply;
    % A lab's deadlock may only be a consequence of another lab's error.
    if ~isempty(reply.problem) && ~strcmp(reply.problem.identifier, 'batchdeck:mismatch')
        failed_reply = reply;
        break
    elseif ~isempty(reply.problem) && isempty(failed_reply)
        failed_reply = reply;
    end
end
cellfun(@print_with_lab, replies(~cellfun(@isempty, replies)));
if ~isempty(failed_reply)
    batchdeck_raise_error(failed_reply, sprintf('Lab %d: ', failed_reply.lab));
end
layouts = cellfun(@(reply) reply.value, replies, 'UniformOutput', false);
end

function print_with_lab(reply)
for stream = {'output', 'errors'}
    text = reply.(stream{1});
    if ~isempty(text)
        lines = strrep(text(1:end - (text(end) == char(10))), char(10), [char(10) '  ']);
        reply.(stream{1}) = sprintf('Lab %d:\n  %s\n', reply.lab, lines);
    end
end
batchdeck_print_output(reply);
end
