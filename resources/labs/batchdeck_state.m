function value = batchdeck_state(name, value)
% Gets or sets this interpreter's job state, which survives "clear all".
persistent state
if isempty(state)
    mlock();
    batchdeck_write_frame('hello', 0, 0);
    [~, number, workers, scratch] = batchdeck_read_response();
    state = struct('number', number, 'workers', workers, 'scratch', scratch, 'labindex', 1, 'numlabs', 1, ...
        'is_open', number == 0, 'busy', false(1, workers), 'scripts', {{}}, 'environment', {cell(0, 2)}, ...
        'store', struct(), 'last_key', 0, 'released', {{}}, 'lab_generators', {{}});
    if strcmp(getenv('BATCHDECK_ROLE'), 'lab')
        [state.labindex, state.numlabs] = deal(number, workers);
    end
end
if nargin > 1
    state.(name) = value;
else
    value = state.(name);
end
end
