function value = batchdeck_execute_request(request)
% Executes a request from the driver.
persistent loop
value = [];
if isfield(request, 'context')
    apply_context(request.context);
end
switch request.task
    case 'loop'
        mlock();
        batchdeck_globals(request.globals);
        loop = request;
        loop.shared = get_shared_values(request);
    case 'iterations'
        batchdeck_random('seed', loop.keys, [0, request.chunk]);
        generators = batchdeck_random('save');
        batchdeck_profile('resume');
        value = loop.body(batchdeck_merge_structs(loop.variables, request.variables));
        batchdeck_profile('pause');
        value.batchdeck_used_generators = find_changed(generators, batchdeck_random('save'));
        check_unchanged(loop);
    case 'block'
        if isfield(request, 'keys')
            generators = resume_lab_stream(request.keys);
            cleanup = onCleanup(@() suspend_lab_stream(generators));
        end
        value = run_block(request);
    case 'line'
        evalin('base', request.text);
    case 'fetch'
        store = batchdeck_state('store');
        value = store.(request.key);
    case 'store'
        batchdeck_state('store', batchdeck_merge_structs(batchdeck_state('store'), request.variables));
    case 'forget'
        store = batchdeck_state('store');
        batchdeck_state('store', rmfield(store, request.keys(isfield(store, request.keys))));
end
end

function apply_context(context)
persistent was_profiled settings
if ~isequal(context.settings, settings)
    settings = batchdeck_settings(context.settings);
end
if ~strcmp(pwd(), context.folder)
    cd(context.folder);
end
if ~strcmp(path(), context.path)
    path(context.path);
end
if ~isequal(context.scripts, batchdeck_state('scripts'))
    cellfun(@(file) batchdeck_define_functions(file(1:end - numel('.functions'))), context.scripts);
end
% Apply only a change of is_profiled, since a lab may have enabled its own profiler.
if context.is_profiled ~= isequal(was_profiled, true)
    was_profiled = context.is_profiled;
    batchdeck_profile('switch', was_profiled);
end
end

function is_changed = find_changed(before, after)
if isstruct(before{1})
    is_changed = ~isequal(before, after);
else
    is_changed = cellfun(@(old, new) numel(old) ~= numel(new) || any(old ~= new), before, after); % isequal is slow
end
end

function generators = resume_lab_stream(keys)
% A lab's stream follows from the driver's keys until the lab first uses or seeds it. From then on, it continues
% from block to block, whatever parfor loops run in between.
generators = batchdeck_state('lab_generators');
if isempty(generators)
    batchdeck_random('seed', keys, [1, labindex()]);
    generators = batchdeck_random('save');
else
    batchdeck_random('restore', generators);
end
end

function suspend_lab_stream(before)
after = batchdeck_random('save');
if any(find_changed(before, after))
    batchdeck_state('lab_generators', after);
end
end

function values = get_shared_values(loop)
% Returns the globals and maps, which a called function could modify without an assignment in the loop.
values = batchdeck_globals(fieldnames(loop.globals));
if loop.has_maps
    values = batchdeck_convert_maps(batchdeck_merge_structs(values, loop.variables));
end
end

function check_unchanged(loop)
current = get_shared_values(loop);
for name = fieldnames(current)'
    if ~isequaln(current.(name{1}), loop.shared.(name{1}))
        batchdeck_reject_variable(name{1}, 'it is global or holds a map, and an iteration changes it', ...
            'Return the value instead, and store it after the loop.');
    end
end
end

function layouts = run_block(request)
% The variables stay on this lab. The reply has their names and the layout of each codistributed one.
variables = request.variables;
store = batchdeck_state('store');
for composite = request.held
    if labindex() <= numel(composite.keys) && isfield(store, composite.keys{labindex()})
        variables.(composite.name) = store.(composite.keys{labindex()});
        if ~isempty(composite.layout)
            variables.(composite.name) = batchdeck_build(variables.(composite.name), ...
                codistributor1d(composite.layout{:}), 'noCommunication');
        end
    end
end
batchdeck_profile('resume');
variables = request.body(variables);
layouts = struct();
store = batchdeck_state('store');
for name = fieldnames(variables)'
    value = variables.(name{1});
    layouts.(name{1}) = {};
    if isa(value, 'codistributed')
        codistributor = getCodistributor(value);
        layouts.(name{1}) = {codistributor.Dimension, codistributor.Partition, codistributor.GlobalSize};
        value = getLocalPart(value);
    end
    store.([request.key name{1}]) = value;
end
batchdeck_state('store', store);
end
