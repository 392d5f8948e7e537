function disp(array)
fprintf('  %s array of size %s\n', class(array), mat2str(size(array)));
end
