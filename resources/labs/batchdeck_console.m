function batchdeck_console(idle_seconds)
% Drives a pool for "bdeck pool shell": runs each line of .batchdeck/console-in on every lab, and adds their
% replies to console-out. backend/services/console.h has the formats.
control_directory = [getenv('BATCHDECK_FOLDER') '/.batchdeck/'];
labs = 1:batchdeck_state('workers');
offset = 0;
idle_start_time = tic;
while toc(idle_start_time) < idle_seconds
    text = fileread([control_directory 'console-in']);
    line_bounds = [offset, offset + find(text(offset + 1:end) == char(10), 1)];
    if isscalar(line_bounds)
        pause(min(0.005 + toc(idle_start_time) / 100, 0.2));
        continue
    end
    offset = line_bounds(2);
    [id, line] = strtok(text(line_bounds(1) + 1:offset - 1), ' ');
    if strcmp(id, 'close')
        return
    end
    exchange = struct('id', id, 'line', line(2:end), 'replies', {cell(size(labs))});
    batchdeck_dispatch_request('block', labs, struct('task', 'line', 'text', exchange.line));
    output_by_lab = containers.Map(labs, repmat({''}, size(labs)), 'UniformValues', false);
    for k = labs
        reply = batchdeck_wait_for_reply(@(partial_reply) append_output(output_by_lab, partial_reply));
        append_output(output_by_lab, reply);
        if ~isempty(reply.problem)
            output_by_lab(reply.lab) = sprintf('%serror: %s\n', output_by_lab(reply.lab), reply.problem.message);
        end
        exchange.replies{reply.lab} = struct('text', truncate_text(output_by_lab(reply.lab)), 'failed', ~isempty(reply.problem));
    end
    stream = fopen([control_directory 'console-out'], 'a');
    fprintf(stream, '%s\n', batchdeck_json(exchange));
    fclose(stream);
    idle_start_time = tic;
end
end

function append_output(output_by_lab, reply)
output_by_lab(reply.lab) = truncate_text([output_by_lab(reply.lab), reply.output, reply.errors]); %#ok<NASGU>
end

function text = truncate_text(text)
if numel(text) > 20000
    text = [text(1:9000), sprintf('\n[...]\n'), text(end - 8999:end)];
end
end
