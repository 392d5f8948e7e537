function sizes = batchdeck_get_size(array)
% The array of the constructor without arguments is a scalar, as the subsref of codistributed.build requires.
sizes = [1, 1];
if ~isempty(array.split{1})
    layout = batchdeck_get_layout(array.split{1});
    sizes = layout{3};
end
end
