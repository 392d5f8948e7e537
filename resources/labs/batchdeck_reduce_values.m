function value = batchdeck_reduce_values(combine, value, tag)
% Reduces the labs' values in lab order along a tree rooted at lab 1. Each collective function has its
% own tag, so that labs which call different ones are detected as deadlocked.
[index, count] = deal(labindex(), numlabs());
for distance = 2 .^ (0:nextpow2(count) - 1)
    if mod(index - 1, 2 * distance) == distance
        batchdeck_send_message(value, index - distance, tag);
    elseif mod(index - 1, 2 * distance) == 0 && index + distance <= count
        value = feval(combine, value, batchdeck_receive_message(index + distance, tag));
    end
end
end
