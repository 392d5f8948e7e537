function pool = gcp(selected_pool)
% The pool that batchdeck.run uses, or [] if none is open. batchdeck.gcp(batchdeck.Pool('job7')) chooses one.
persistent current_id
mlock();
if nargin > 0
    current_id = selected_pool.ID;
end
pool = [];
if ~isempty(current_id)
    output = batchdeck.internal.bdeck({'pool', 'size', current_id, '--json'}, [0, 2]);
    if ~isempty(regexp(output, '"state": "(submitting|queued|held|running|suspended)"', 'once'))
        pool = batchdeck.Pool(current_id);
    end
end
end
