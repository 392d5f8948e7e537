function varargout = batchdeck_size(sizes, dimension)
% Returns the result of size() for an array with the dimensions in sizes.
if nargin > 1
    sizes(end + 1:max(dimension)) = 1;
    varargout = {sizes(dimension)};
elseif nargout <= 1
    varargout = {sizes};
else
    sizes(end + 1:nargout) = 1;
    varargout = num2cell([sizes(1:nargout - 1), prod(sizes(nargout:end))]);
end
end
