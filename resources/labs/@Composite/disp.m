function disp(values)
fprintf('  Composite with a value on %d of %d labs; read them as x{k}\n', nnz(exist(values)), numel(values.labs));
end
