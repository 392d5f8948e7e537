function batchdeck_exit_if_forked()
% Ends a child that the user's code forked, before it reports a result. The first call records the parent.
persistent process_id
if isempty(process_id)
    process_id = 0; % MATLAB cannot fork
    if exist('OCTAVE_VERSION', 'builtin')
        mlock();
        process_id = getpid();
    end
elseif process_id > 0 && getpid() ~= process_id
    fflush(stdout);
    exec('true', {}); % exit would run the parent's atexit functions
end
end
