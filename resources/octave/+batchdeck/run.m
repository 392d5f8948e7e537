function run(script, varargin)
% batchdeck.run('sweep') runs a script on the pool of batchdeck.parpool, with your variables. It then prints what the
% script has printed, and loads the variables that it has left. The options are AttachedFiles, CurrentFolder,
% Workspace and Name.
pool = batchdeck.gcp();
if isempty(pool)
    error('There is no open pool. Open one with batchdeck.parpool(N).');
end
variables = evalin('caller', batchdeck.internal.workspace_query(evalin('caller', 'who()')));
evalin('caller', 'clear ans');
job = batchdeck.internal.submit_script(script, variables, [varargin, {'Profile', pool.Profile, 'On', pool.ID}]);
% Ctrl-C must not leave the job running on the pool.
cleanup = onCleanup(@() batchdeck.internal.bdeck({'cancel', job.ID}, 0:3));
wait(job);
diary(job);
variables = load(job);
for name = fieldnames(variables)'
    assignin('caller', name{1}, variables.(name{1}));
end
end
