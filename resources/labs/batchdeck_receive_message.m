function [value, source, tag] = batchdeck_receive_message(source, tag)
% Waits for a message. source 0 matches any lab, and tag -1 any tag.
start_time = tic;
batchdeck_write_frame('receive', source, tag);
[~, source, tag, wait_seconds] = batchdeck_read_response();
value = batchdeck_unpack();
batchdeck_profile('traffic', start_time, str2double(wait_seconds));
end
