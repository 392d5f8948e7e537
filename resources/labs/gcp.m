function pool = gcp(option)
% The job's pool. With 'nocreate', it is [] after delete(gcp), as it always is on a worker.
pool = [];
if batchdeck_state('is_open') || (nargin == 0 && batchdeck_state('number') == 0)
    pool = parpool();
elseif nargin > 0 && ~strcmpi(option, 'nocreate')
    error('The only option of gcp is ''nocreate''.');
end
end
