function steps = collatz_steps(count)
% The steps of each start from 1 to count, as a sum for each 100 of them.
parfor group = 1:count / 100
    total = 0;
    for n = (group - 1) * 100 + (1:100)
        x = n;
        while x > 1
            if mod(x, 2) == 0
                x = x / 2;
            else
                x = 3 * x + 1;
            end
            total = total + 1;
        end
    end
    steps(group) = total;
end
end
