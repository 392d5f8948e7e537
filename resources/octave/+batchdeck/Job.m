classdef Job
    % A job of Batchdeck, such as batchdeck.Job('job7'): wait, diary, fetchOutputs, load, cancel and delete.
    properties (SetAccess = private)
        ID = '';
    end
    properties (Dependent)
        State
        Tasks % with State and ErrorMessage; one for each task or lab
    end
    methods
        function job = Job(id)
            job.ID = id;
        end

        function state = get.State(job)
            details = get_details(job);
            state = details.state;
        end

        function tasks = get.Tasks(job)
            details = get_details(job);
            directory = fetch_files(job);
            tasks = struct('State', {}, 'ErrorMessage', {});
            for k = 1:get_task_count(job)
                output_prefix = fullfile(directory.path, 'task-output', num2str(k));
                tasks(k) = struct('State', details.state, 'ErrorMessage', '');
                if exist([output_prefix '.error'], 'file')
                    tasks(k) = struct('State', 'failed', 'ErrorMessage', strtrim(fileread([output_prefix '.error'])));
                elseif exist([output_prefix '.json'], 'file')
                    tasks(k).State = 'finished';
                elseif strcmp(details.state, 'failed')
                    tasks(k).ErrorMessage = details.note;
                end
            end
        end

        function has_ended = wait(job, state, timeout)
            % Waits until the job has ended, in any state; wait(job, 'finished', TIMEOUT) waits at most TIMEOUT seconds.
            if nargin > 1 && ~strcmp(state, 'finished')
                error('A job can only be waited for until it is ''finished''.');
            elseif nargin < 3
                batchdeck.internal.bdeck({'wait', job.ID}, [0, 1]);
                timeout = 0;
            end
            start_time = tic;
            is_terminal = @() any(strcmp(job.State, {'finished', 'failed', 'cancelled'}));
            while toc(start_time) < timeout && ~is_terminal()
                pause(min([0.1 + toc(start_time) / 4, 30, timeout - toc(start_time)]));
            end
            if nargout > 0
                has_ended = is_terminal();
            end
        end

        function diary(job, file)
            % Prints the job's output so far, or appends it to file.
            logs = jsondecode(batchdeck.internal.bdeck({'logs', job.ID, '--json'}));
            stream = 1;
            if nargin > 1
                [stream, reason] = fopen(file, 'a');
                assert(stream > 0, 'Cannot write %s: %s', file, reason);
                cleanup = onCleanup(@() fclose(stream));
            end
            fprintf(stream, '%s', logs.stdout);
            % Octave 7 prints this message at every exit.
            fprintf(stream, '%s', regexprep(logs.stderr, 'error: ignoring const execution_exception[^\n]*\n', ''));
        end

        function outputs = fetchOutputs(job)
            % A cell array with a row for each task or lab, and a column for each output.
            directory = fetch_results(job);
            outputs = {};
            for k = 1:get_task_count(job)
                file = fullfile(directory.path, 'task-output', sprintf('%d.mat', k));
                assert(exist(file, 'file') > 0, '%s has no outputs. For the variables of a script, use load.', job.ID);
                saved = load(file);
                outputs(k, 1:numel(saved.outputs)) = saved.outputs;
            end
        end

        function variables = load(job)
            % Returns the script's final variables as a struct, or without an output assigns them in the caller's workspace.
            directory = fetch_results(job);
            saved = load(fullfile(directory.path, 'task-output', 'variables.mat'));
            if nargout > 0
                variables = saved;
                return
            end
            for name = fieldnames(saved)'
                assignin('caller', name{1}, saved.(name{1}));
            end
        end

        function cancel(job)
            batchdeck.internal.bdeck({'cancel', job.ID});
        end

        function delete(job)
            % Cancels the job if necessary, and deletes its directory and record.
            batchdeck.internal.bdeck({'destroy', job.ID, '--yes'});
        end

        function disp(job)
            fprintf('  %s, %s\n', job.ID, job.State);
        end
    end
    methods (Access = private)
        function details = get_details(job)
            details = jsondecode(batchdeck.internal.bdeck({'show', job.ID, '--json'}));
        end

        function count = get_task_count(job)
            count = sum(batchdeck.internal.bdeck({'outputs', job.ID, '--json'}) == char(10)) - 2;
        end

        function directory = fetch_files(job)
            directory = batchdeck.internal.scratch();
            batchdeck.internal.bdeck({'fetch', job.ID, directory.path});
        end

        function directory = fetch_results(job)
            details = get_details(job);
            if ~strcmp(details.state, 'finished')
                error('batchdeck:job', '%s is %s. %s', job.ID, details.state, details.note);
            end
            directory = fetch_files(job);
        end
    end
end
