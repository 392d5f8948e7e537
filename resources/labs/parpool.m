function pool = parpool(varargin)
% Returns the job's pool, regardless of the arguments.
if batchdeck_state('number') > 0
    error('Only the program that drives a pool can open it. Submit the job with --pool.');
end
batchdeck_state('is_open', true);
pool = batchdeck_pool();
for requested = varargin(cellfun(@(argument) isnumeric(argument) && isscalar(argument), varargin(1:min(end, 2))))
    if requested{1} ~= pool.NumWorkers
        fprintf(2, 'The pool has the %d workers of the job, and not %d.\n', pool.NumWorkers, requested{1});
    end
    break
end
end
