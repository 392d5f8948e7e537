function at_the_prompt()
% The package, as a user calls it in a folder with the files that octave_prompt_test writes.
assert(batchdeck.dfeval(@sum, {[1 1], [2 2], [3 3]}), {2; 4; 6});
[larger, where] = batchdeck.dfeval(@(a, b) max([a, b]), {1, 5}, {3, 2});
assert({larger, where}, {{3; 5}, {2; 1}});

job = batchdeck.batch(@squares, 2, {single(1:4), 'it''s'}, 'Pool', 2);
wait(job);
assert(job.State, 'finished');
assert(fetchOutputs(job), {single([1, 4, 9, 16]), 2});
assert(evalc('diary(job)'), sprintf('it''s\n'));
assert(job.Tasks(1).ErrorMessage, '');
delete(job);
fail('job.State', 'There is no job');

job = batchdeck.batch(@squares, 1, {{1}, ''});
wait(job);
assert(~isempty(regexp(job.Tasks(1).ErrorMessage, '\(square\.m, line 2\)$', 'once')));
fail('fetchOutputs(job)', 'is failed');
job = batchdeck.batch(@() gplus(labindex) * labindex, 1, {}, 'Labs', 2);
wait(job);
assert(fetchOutputs(job), {3; 6});
job = batchdeck.batch(@pause, 0, {600});
assert(~wait(job, 'finished', 0.1));
cancel(job);
wait(job);
assert(job.State, 'cancelled');
fail('batchdeck.batch(@sum, 1, {1}, ''Poll'', 2)', 'no option "Poll"');

fail('batchdeck.run(''sweep'')', 'no open pool');
pool = batchdeck.parpool(2);
assert(pool.NumWorkers, 2);
rates = [1, 2, 3]; %#ok<NASGU>
batchdeck.run('sweep');
assert(results, [1, 4, 9]);
delete(pool);
assert(isempty(batchdeck.gcp()));
end
