function value = batchdeck_call_worker(lab, request)
% Runs request on one lab, and returns the result. Lab 0 is this interpreter.
if lab == 0
    value = batchdeck_execute_request(request);
    return
elseif batchdeck_state('number') > 0
    error('batchdeck:refused', 'Only the driver can read or set a Composite as x{k}.');
end
batchdeck_sync_workers();
batchdeck_dispatch_request('call', lab, request);
reply = batchdeck_wait_for_reply(@batchdeck_print_output);
batchdeck_raise_error(reply);
value = reply.value;
end
