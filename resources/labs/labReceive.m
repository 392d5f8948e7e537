function [value, source, tag] = labReceive(source, varargin)
% labReceive([SOURCE [, TAG]]) waits for a message. SOURCE may be 'any'.
if nargin == 0
    source = 'any';
end
[source, tag] = batchdeck_check_address(source, varargin{:});
if ~isscalar(source) || numlabs() == 1
    error('labReceive needs one other lab, or ''any''.');
end
[value, source, tag] = batchdeck_receive_message(source, tag);
end
