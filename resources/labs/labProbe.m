function [has_message, source, tag] = labProbe(source, varargin)
% labProbe([SOURCE [, TAG]]) returns whether labReceive would find a message, and its source.
if nargin == 0
    source = 'any';
end
[source, tag] = batchdeck_check_address(source, varargin{:});
batchdeck_write_frame('probe', source(1), tag);
[kind, source, tag] = batchdeck_read_response();
has_message = strcmp(kind, 'message');
if ~has_message
    [source, tag] = deal([]);
end
end
