function value = gop(combine, value, target)
% Combines the labs' values in their order, with a function that must be associative. All must call it. With a
% target, only that lab gets the result, and the others [].
[index, count] = deal(labindex(), numlabs());
if nargin > 2 && ~(isscalar(target) && any(target == 1:count))
    error('The target must be a lab from 1 to %d.', count);
end
value = batchdeck_reduce_values(combine, value, -3);
if nargin < 3
    value = batchdeck_broadcast_value(1, value, -3);
    return
elseif target > 1 && index == 1
    batchdeck_send_message(value, target, -3);
elseif target > 1 && index == target
    value = batchdeck_receive_message(1, -3);
end
if index ~= target
    value = [];
end
end
