classdef Pool
    % An open pool, as returned by batchdeck.parpool. delete closes it.
    properties (SetAccess = private)
        ID = '';
        Profile = '';
    end
    properties (Dependent)
        NumWorkers % 0 unless it is running
    end
    methods
        function pool = Pool(id)
            details = jsondecode(batchdeck.internal.bdeck({'pool', 'size', id, '--json'}));
            pool.ID = id;
            pool.Profile = details.profile;
        end

        function count = get.NumWorkers(pool)
            count = str2double(batchdeck.internal.bdeck({'pool', 'size', pool.ID}));
        end

        function delete(pool)
            batchdeck.internal.bdeck({'pool', 'close', pool.ID});
        end

        function disp(pool)
            fprintf('  %s, a pool of %d workers on %s\n', pool.ID, pool.NumWorkers, pool.Profile);
        end
    end
end
