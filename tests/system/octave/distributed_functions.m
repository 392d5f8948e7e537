function wrong = distributed_functions()
% Names each function and statement that gives a wrong value, and no error, for a split array.
wrong = {};
samples = {magic(4), zeros(0, 3), [true, false], 'abc', [1i, 2], {'a', 'b'}, sparse([1, 0; 0, 1]), struct('a', {1, 2})};
names = [__builtins__()', {'isequal', 'isequaln', 'isdiag', 'istril', 'issymmetric', 'isrow', 'ismember', 'mean', 'unique'}];
names = names(~cellfun(@isempty, regexp(names, ['^(is(?!a$|object|_|argout|global|variable|guirunning|student)|all$|any$|' ...
    'i?fft[2n]?$|strn?cmp|str2double|size|numel|ndims|length|rows|columns|nnz|nzmax|sum|prod|max$|min$|find$|sort$|abs$|' ...
    'double$|logical$|norm$|mean$|unique$|mat2cell|num2cell|struct2cell|cat$|reshape)'], 'once')));
for k = 1:numel(samples)
    whole = samples{k};
    wrong = [wrong, find_wrong(names, distributed(whole), whole)];
    spmd
        on_lab = find_wrong(names, codistributed(whole), whole);
    end
    wrong = [wrong, on_lab{1}];
end
ones_array = distributed([1, 1, 1]);
is_true = false;
holder = {ones_array};
if holder{1}
    is_true = true && ones_array;
end
if ~is_true || ~any(ones_array) || ~isequal([1, 1, 1], ones_array) || ~isempty(distributed(zeros(0, 3)))
    wrong{end + 1} = 'condition';
end
try
    any(on_lab);
    wrong{end + 1} = 'any of a Composite';
end
wrong = strjoin(unique([wrong, {''}]), ' ');
end

function wrong = find_wrong(names, split, whole)
wrong = {};
warning('off', 'all');
for name = names
    for count = 1:2
        [inputs, plain] = deal({split, whole}, {whole, whole});
        try
            actual = feval(name{1}, inputs{1:count});
            expected = feval(name{1}, plain{1:count});
        catch
            continue
        end
        if ~isequaln(actual, expected)
            wrong{end + 1} = name{1};
        end
    end
end
end
