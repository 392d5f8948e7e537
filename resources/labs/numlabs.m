function count = numlabs()
% Returns the number of labs.
count = batchdeck_state('numlabs');
if count == 1 && batchdeck_state('number') == 0
    batchdeck_check_spmd('stack');
end
end
