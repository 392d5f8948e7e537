function labBarrier()
% Waits until every lab has called it.
batchdeck_broadcast_value(1, batchdeck_reduce_values(@(~, ~) [], [], -4), -4);
end
