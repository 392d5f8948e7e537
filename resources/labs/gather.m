function value = gather(value)
% Returns an array that is not distributed unchanged.
end
