function product = matrix_product(n)
% magic(n) * pascal(n). Each lab multiplies some of the rows, and the first gathers them.
if labindex == 1
    right = labBroadcast(1, pascal(n));
else
    right = labBroadcast(1);
end
left = magic(n);
rows = floor((labindex - 1) * n / numlabs) + 1:floor(labindex * n / numlabs);
product = gcat(left(rows, :) * right, 1, 1);
end
