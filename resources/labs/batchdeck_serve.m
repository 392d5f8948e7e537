function batchdeck_serve()
% The request loop of a worker in a pool that Octave or MATLAB drives.
number = batchdeck_state('number');
batchdeck_define_functions();
warning('off', 'backtrace'); % it would have the lines of the rewritten file
while true
    batchdeck_write_frame('next', 0, 0);
    [kind, block, labs] = batchdeck_read_frame();
    if isempty(kind)
        break
    end
    batchdeck_state('labindex', max(number * (block > 0), 1));
    batchdeck_state('numlabs', max(labs * (block > 0), 1));
    failed = false;
    try
        [request, has_maps] = batchdeck_unpack();
        request.has_maps = has_maps;
        value = batchdeck_execute_request(request);
        start_time = tic;
        [file, bytes] = batchdeck_pack(struct('value', {value}, 'problem', []));
        batchdeck_profile('traffic', start_time, 0, 0, bytes);
    catch exception
        failed = true;
        file = batchdeck_pack(struct('value', [], 'problem', struct('message', exception.message, ...
            'identifier', exception.identifier, 'stack', batchdeck_frames(exception.stack))));
    end
    clear request value % they may be large
    batchdeck_profile('pause');
    batchdeck_write_frame('reply', failed, 0, file);
end
batchdeck_profile('save', 'worker', number);
end
