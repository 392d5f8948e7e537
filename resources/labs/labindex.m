function index = labindex()
% This lab's number, from 1.
index = batchdeck_state('labindex');
if index == 1 && batchdeck_state('number') == 0
    batchdeck_check_spmd('stack');
end
end
