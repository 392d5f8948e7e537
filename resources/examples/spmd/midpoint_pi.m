function estimate = midpoint_pi(steps)
% The integral of 4 / (1 + x^2) from 0 to 1. Each lab sums its share, which stays there for the second block.
spmd
    x = ((labindex:numlabs:steps) - 0.5) / steps;
    share = sum(4 ./ (1 + x .^ 2)) / steps;
end
spmd
    total = gplus(share);
end
estimate = total{1};
end
