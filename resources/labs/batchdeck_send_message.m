function batchdeck_send_message(value, labs, tag)
% Sends the value to each of the labs, without waiting for them.
for lab = reshape(labs, 1, [])
    start_time = tic;
    [file, bytes] = batchdeck_pack(value);
    batchdeck_write_frame('send', lab, tag, file);
    batchdeck_profile('traffic', start_time, 0, lab, bytes);
end
end
