% For a pool of three. It fails unless spmd does what MATLAB's manual says.
clear all
matlabpool open
pool = parpool(3);
assert([pool.NumWorkers, gcp().NumWorkers, matlabpool('size')], [3, 3, 3]);
parfor (i = 1:30)
    draws(i, :) = [rand(), randn(), getpid()];
    doubled(i) = twice(i);
end
assert(numel(unique(draws(:, 1:2))), 60);
assert(~any(draws(:, 3) == getpid()));

base = 10;
spmd
    x = base + labindex;
    pid = getpid();
    if labindex == 2
        only = twice(x);
    end
    fprintf('here\n');
end
assert(class(x), 'Composite');
assert([x{:}], 11:13);
assert({x{end}, x(1:2), length(x), only{2}, exist(only)}, {13, {11, 12}, 3, 24, [false, true, false]});
before = x;
x{1} = 100;
spmd
    assert(pid, getpid());
    x = x + 1;
    total = gplus(x);
    s.inner = {labindex};
end
assert([x{:}, before{:}, total{3}, s{2}.inner{1}], [101, 13, 14, 11, 12, 13, 128, 2]);
spmd (2)
    count = numlabs;
end
assert([count{:}], [2, 2]);
given = Composite();
for k = 1:numel(given)
    given{k} = k * 5;
end

whole = magic(7);
by_columns = distributed(whole);
spmd
    width = size(getLocalPart(by_columns), 2);
    by_rows = codistributed(whole, codistributor1d(1));
    assert(getLocalPart(by_rows), whole(globalIndices(by_rows, 1), :));
    assert(gather(by_columns), whole);
    scaled = codistributed.build(getLocalPart(by_rows) * 2, getCodistributor(by_rows));
    joined = codistributed.build(repmat(given, 2, labindex));
end
assert([width{:}], [3, 2, 2]);
assert({class(scaled), size(scaled), gather(scaled)}, {'distributed', [7, 7], 2 * whole});
assert(gather(joined), repmat([5, 10, 10, 15, 15, 15], 2, 1));

try
    spmd
        if labindex == 3
            error('my:id', 'broken');
        end
        labBarrier;
    end
catch problem
    assert({problem.identifier, problem.message, problem.stack(1).line}, {'my:id', 'Lab 3: broken', 60});
end
clear problem
parfor k = 1:2
    alone(k) = lab_count();
end
assert([alone, lab_count()], [1, 1, 3]);
delete(gcp);
assert(isempty(gcp('nocreate')));
exit(0);

function y = twice(x)
y = 2 * x;
end

function count = lab_count()
spmd
    count = numlabs;
end
count = count{1};
end
