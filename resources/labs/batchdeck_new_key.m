function key = batchdeck_new_key()
% Returns a new prefix for the keys under which labs store values.
batchdeck_state('last_key', batchdeck_state('last_key') + 1);
key = sprintf('k%d_%d_', batchdeck_state('number'), batchdeck_state('last_key'));
end
