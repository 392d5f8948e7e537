function value = batchdeck_broadcast_value(root, value, tag)
% Broadcasts the root's value along a tree: in each round, the labs that have it forward it.
[index, count] = deal(labindex(), numlabs());
relative_index = mod(index - root, count);
for distance = 2 .^ (0:nextpow2(count) - 1)
    if relative_index < distance && relative_index + distance < count
        batchdeck_send_message(value, mod(index - 1 + distance, count) + 1, tag);
    elseif relative_index >= distance && relative_index < 2 * distance
        value = batchdeck_receive_message(mod(index - 1 - distance, count) + 1, tag);
    end
end
end
