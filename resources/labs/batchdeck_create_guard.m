function guard = batchdeck_create_guard(key, is_local)
% Returns a guard that releases the labs' value for key when its last copy is destroyed.
if is_local
    guard = onCleanup(@() batchdeck_execute_request(struct('task', 'forget', 'keys', {{key}})));
else
    guard = onCleanup(@() batchdeck_state('released', [batchdeck_state('released'), {key}]));
end
end
