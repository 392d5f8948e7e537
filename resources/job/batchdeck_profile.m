function is_on = batchdeck_profile(action, varargin)
% Controls the interpreter's profiler, and records the cost of messages.
%   switch ON                       whether the user has enabled profiling
%   resume, pause                   around the user's code
%   traffic START WAIT [LABS BYTES] after a message was sent or received
%   save PROCESS_KIND NUMBER        writes the profile, if profiling was ever enabled
persistent state
if isempty(state) || strcmp(action, 'clear')
    mlock();
    was_running = ~isempty(state) && ~isempty(state.resume_time);
    state = struct('is_on', was_running, 'was_on', was_running, 'resume_time', [], 'seconds', 0, 'root', '', ...
        'names', {{}}, 'costs', zeros(0, 3), 'all_costs', zeros(1, 3), 'sent', zeros(0, 2));
    if was_running
        profile('off');
        profile('clear');
        action = 'resume';
    end
end
is_on = state.is_on;
if strcmp(action, 'traffic')
    if is_on
        state = add_traffic(state, varargin{:});
    end
    return
end
if strcmp(action, 'switch')
    state.is_on = varargin{1};
    state.was_on = state.was_on || state.is_on;
end
if strcmp(action, 'resume') && state.is_on && isempty(state.resume_time)
    frames = batchdeck_frames(dbstack('-completenames'));
    if ~isempty(frames) && state.seconds == 0
        state.root = frames(1).name; % it is running already, so the profiler will not see it
    end
    state.resume_time = tic;
    profile('resume');
    return
elseif ~isempty(state.resume_time) && (~state.is_on || any(strcmp(action, {'pause', 'save'})))
    profile('off');
    state.seconds = state.seconds + toc(state.resume_time);
    state.resume_time = [];
end
if strcmp(action, 'save') && state.was_on
    batchdeck_save_profile(state, varargin{:});
end
end

function state = add_traffic(state, start_time, wait_seconds, labs, bytes)
if nargin < 4
    [labs, bytes] = deal([], 0);
end
costs = [max(toc(start_time) - wait_seconds, 0), wait_seconds, bytes * numel(labs)];
state.all_costs = state.all_costs + costs;
if isempty(state.resume_time)
    state.seconds = state.seconds + costs(1);
end
state.sent(end + 1:max(labs) + 1, :) = 0;
state.sent(labs + 1, :) = state.sent(labs + 1, :) + [bytes, 1];
% For each function on the stack, by its file and name.
frames = dbstack();
stack_rows = [];
for frame = reshape(frames, 1, [])
    key = [frame.file '>' frame.name];
    row = find(strcmp(key, state.names), 1);
    if isempty(row)
        state.names{end + 1} = key;
        row = numel(state.names);
        state.costs(row, :) = 0;
    end
    stack_rows(end + 1) = row; %#ok<AGROW>
end
state.costs(stack_rows, :) = state.costs(stack_rows, :) + costs;
end
