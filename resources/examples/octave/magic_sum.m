function [total, square] = magic_sum(n)
% The sum of each row of an n-by-n magic square, and the square.
square = magic(n);
total = sum(square(1, :));
end
