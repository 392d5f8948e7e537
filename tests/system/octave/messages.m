function index = messages()
% For three labs or more. It fails unless each way of talking does what MATLAB's manual says.
index = labindex;
[right, left] = deal(mod(index, numlabs) + 1, mod(index - 2, numlabs) + 1);
fprintf('lab %d of %d\n', index, numlabs);
assert(labSendReceive(right, left, index), left);
labBarrier;
if index == 1
    assert(labReceive(2, 7), 'second');
    [value, source, tag] = labReceive(2);
    assert({value, source, tag}, {'first', 2, 5});
    while ~labProbe('any', 9)
        pause(0.01);
    end
    [has, source, tag] = labProbe(3, 9);
    assert({has, source, tag}, {true, 3, 9});
    value = labReceive('any', 9);
    assert(value.f(2), 6);
    assert(value.map('k'), int8([1, 2]));
    assert(~labProbe());
    labSend(magic(600), 2:numlabs);
elseif index == 2
    labSend('first', 1, 5);
    labSend('second', 1, 7);
elseif index == 3
    labSend(struct('f', @(x) x * index, 'map', containers.Map({'k'}, {int8([1, 2])})), 1, 9);
end
if index > 1
    assert(labReceive(), magic(600));
end
fclose('all');
clear all
if labindex == 2
    value = labBroadcast(2, {'from', 2});
else
    value = labBroadcast(2);
end
assert(value, {'from', 2});
assert(gplus(labindex), sum(1:numlabs));
assert(gop(@max, [labindex, -labindex]), [numlabs, -1]);
assert(gop(@horzcat, char(96 + labindex)), char(96 + (1:numlabs)));
assert(gcat(labindex, 1), (1:numlabs)');
assert(isequal(gcat(labindex, 2, 3), 1:numlabs), labindex == 3);
index = labindex;
end
