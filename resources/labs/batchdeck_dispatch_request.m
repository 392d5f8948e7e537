function batchdeck_dispatch_request(kind, labs, request)
% Runs batchdeck_execute_request(request) on a contiguous range of idle workers. They can exchange messages if kind
% is 'block', but not if it is 'call'.
start_time = tic;
try
    [file, bytes] = batchdeck_pack(request);
catch exception
    check_serializable(request);
    rethrow(exception);
end
batchdeck_write_frame(kind, labs(1), labs(end), file);
busy = batchdeck_state('busy');
busy(labs) = true;
batchdeck_state('busy', busy);
batchdeck_profile('traffic', start_time, 0, labs, bytes);
end

function check_serializable(request)
for field = {'variables', 'globals'}
    if isfield(request, field{1})
        for name = fieldnames(request.(field{1}))'
            try
                batchdeck_pack(request.(field{1}).(name{1}));
            catch
                error('batchdeck:unsendable', ['The variable "%s" cannot be sent to the workers: it is or holds ' ...
                    'an object, or a handle to a nested function. Make it there, or send plain data.'], name{1});
            end
        end
    end
end
end
