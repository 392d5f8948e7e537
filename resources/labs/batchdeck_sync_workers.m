function context = batchdeck_sync_workers()
% Waits for workers that are still busy after an error, and frees the values that no Composite
% references any more. Returns the context that workers need to run code as this interpreter would.
wait_for_idle_workers();
released = batchdeck_state('released');
if ~isempty(released)
    batchdeck_state('released', {});
    batchdeck_dispatch_request('call', 1:batchdeck_state('workers'), struct('task', 'forget', 'keys', {released}));
    wait_for_idle_workers();
end
context = struct('folder', pwd(), 'path', path(), 'scripts', {batchdeck_state('scripts')}, ...
    'settings', batchdeck_settings(), 'is_profiled', batchdeck_profile('is_on'));
end

function wait_for_idle_workers()
while any(batchdeck_state('busy'))
    batchdeck_wait_for_reply(@(~) []);
end
end
