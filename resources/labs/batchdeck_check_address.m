function [labs, tag] = batchdeck_check_address(labs, tag)
% Validates the labs and the tag of a message. tag defaults to -1, which matches any tag.
if ischar(labs) && strcmpi(labs, 'any')
    labs = 0;
elseif ~isnumeric(labs) || any(labs ~= round(labs) | labs < 1 | labs > numlabs() | labs == labindex())
    error('A message needs another lab, from 1 to %d; this one is %d.', numlabs(), labindex());
end
if nargin < 2
    tag = -1;
elseif ~isnumeric(tag) || ~isscalar(tag) || tag ~= round(tag) || tag < 0 || tag > 32767
    error('A tag is a whole number from 0 to 32767.');
end
end
