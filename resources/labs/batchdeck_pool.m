classdef batchdeck_pool
    % The job's pool, as returned by parpool and gcp. Its workers run until the job ends.
    properties (SetAccess = private)
        NumWorkers = 0;
        Connected = true;
    end
    methods
        function pool = batchdeck_pool()
            pool.NumWorkers = batchdeck_state('workers');
        end

        function delete(~)
            batchdeck_state('is_open', false);
        end
    end
end
