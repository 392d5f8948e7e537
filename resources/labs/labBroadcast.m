function value = labBroadcast(root, value)
% Returns the root's value on every lab. Only the root passes a value. All labs must call it.
[index, count] = deal(labindex(), numlabs());
if ~isnumeric(root) || ~isscalar(root) || ~any(root == 1:count)
    error('labBroadcast needs a lab from 1 to %d.', count);
elseif index == root && nargin < 2
    error('Lab %d has given labBroadcast no value to send.', root);
elseif nargin < 2
    value = [];
end
value = batchdeck_broadcast_value(root, value, -2);
end
