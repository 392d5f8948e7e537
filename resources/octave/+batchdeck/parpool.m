function pool = parpool(varargin)
% pool = batchdeck.parpool([PROFILE,] N, OPTION, VALUE, ...) opens a pool for batchdeck.run, and waits until it has
% started. The options are Profile, Name and Time.
if ~isempty(batchdeck.gcp())
    error('A pool is open already. Close it first, with delete(batchdeck.gcp).');
end
if numel(varargin) == 1 && ischar(varargin{1}) || (numel(varargin) > 1 && ischar(varargin{1}) && isnumeric(varargin{2}))
    varargin = [varargin(2:end), {'Profile'}, varargin(1)];
end
cli_arguments = {'pool', 'open'};
if ~isempty(varargin) && isnumeric(varargin{1})
    cli_arguments{end + 1} = num2str(varargin{1});
    varargin(1) = [];
end
pool = batchdeck.Pool(batchdeck.internal.submit([cli_arguments, batchdeck.internal.build_flags(varargin)]));
batchdeck.gcp(pool);
job = batchdeck.Job(pool.ID);
start_time = tic;
while any(strcmp(job.State, {'submitting', 'queued', 'held'}))
    pause(min(0.1 + toc(start_time) / 4, 30));
end
if pool.NumWorkers == 0
    error('The pool %s did not start. "bdeck show %s" says why.', pool.ID, pool.ID);
end
end
