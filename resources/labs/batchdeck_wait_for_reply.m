function reply = batchdeck_wait_for_reply(output_callback)
% Waits for a reply from a busy worker. Meanwhile, passes the workers' output to output_callback, as replies without a value.
while true
    start_time = tic;
    batchdeck_write_frame('next', 0, 0);
    [kind, lab, ~, output, errors] = batchdeck_read_response();
    wait_seconds = toc(start_time);
    reply = struct('lab', lab, 'output', output, 'errors', errors);
    if strcmp(kind, 'reply')
        break
    end
    batchdeck_profile('traffic', start_time, wait_seconds);
    output_callback(reply);
end
reply = batchdeck_merge_structs(reply, batchdeck_unpack());
busy = batchdeck_state('busy');
busy(lab) = false;
batchdeck_state('busy', busy);
batchdeck_profile('traffic', start_time, wait_seconds);
end
