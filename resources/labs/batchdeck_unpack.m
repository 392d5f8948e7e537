function [value, has_maps] = batchdeck_unpack()
% Deserializes the value that came with the runner's last frame.
saved = load([batchdeck_state('scratch') '/in.mat']);
has_maps = isfield(saved, 'plain');
if has_maps
    value = batchdeck_convert_maps(saved.plain, 'back');
else
    value = saved.value;
end
end
