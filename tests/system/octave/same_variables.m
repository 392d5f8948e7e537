function same_variables(one, other)
% Prints the names of the variables that differ between two files, in value, size or class.
one = load(one);
other = load(other);
for name = reshape(union(fieldnames(one), fieldnames(other)), 1, [])
    if ~isfield(one, name{1}) || ~isfield(other, name{1}) || ~same(one.(name{1}), other.(name{1}))
        disp(name{1});
    end
end
end

function yes = same(a, b)
yes = strcmp(class(a), class(b)) && isequal(size(a), size(b)) && issparse(a) == issparse(b);
if yes && isstruct(a)
    yes = isequal(fieldnames(a), fieldnames(b)) && same(struct2cell(a), struct2cell(b));
elseif yes && iscell(a)
    yes = all(cellfun(@same, a(:), b(:)));
elseif yes
    yes = isequaln(a, b);
end
end
