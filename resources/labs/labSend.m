function labSend(value, labs, tag)
% Sends the value to each of the labs, with the tag 0 unless one is given. It does not wait for them.
if nargin < 3
    tag = 0;
end
[labs, tag] = batchdeck_check_address(double(labs), tag);
batchdeck_send_message(value, labs, tag);
end
