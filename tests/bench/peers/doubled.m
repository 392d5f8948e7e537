function y = doubled(count)
y = zeros(1, count);
parfor i = 1:count
    y(i) = 2 * i;
end
end
