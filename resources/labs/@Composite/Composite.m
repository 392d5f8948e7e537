function values = Composite(labs, key, has_value)
% A value on each lab, read and set as values{k}. Composite() has none yet.
% Unlike a classdef, an old-style class lets Octave expand values{:} to a list.
if nargin < 2
    if nargin == 0
        labs = batchdeck_state('workers');
    end
    [labs, key, has_value] = deal(1:labs, '', false);
end
keys = repmat({''}, size(labs));
keys(has_value) = {key};
guards = cell(size(labs));
if any(has_value)
    guards(has_value) = {batchdeck_create_guard(key, labs(1) == 0)};
end
values = class(struct('labs', labs, 'keys', {keys}, 'guards', {guards}), 'Composite');
end
