function received = labSendReceive(destination, source, value, tag)
% Sends the value to one lab, and receives from another. Either may be empty.
if nargin < 4
    tag = 0;
end
received = [];
if isequal(destination, source, labindex())
    received = value;
    return
end
labSend(value, destination, tag);
if ~isempty(source)
    received = labReceive(source, tag);
end
end
