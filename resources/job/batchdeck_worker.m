function batchdeck_worker()
% A pool's worker, in Octave or MATLAB: calls the job's function over the inputs that come in frames,
% or else serves a driver.
batchdeck_random('seed', batchdeck_random('entropy'), []); % overrides any seed from .octaverc
if ~isempty(getenv('BATCHDECK_ROLE'))
    batchdeck_function();
    batchdeck_serve();
    return
end
[~, ~, ~, header] = batchdeck_read_frame();
try
    [name, output_count, extra_arguments, order] = batchdeck_function();
    if isempty(output_count)
        error('%s is a script, and a pool calls a function with each input', name);
    end
    nargin(name); % reads the file, which may not parse
    header = parse_fields([header char(10)]);
    call = make_task_function(str2func(name), output_count, extra_arguments, order, strcmp(header{1}, 'grid'));
catch exception
    batchdeck_write_frame('broken', 0, 0, '', '', format_task_error(exception));
    return
end
batchdeck_write_frame('ready', 0, 0);
while true
    [kind, first_task, task_count, text] = batchdeck_read_frame();
    if isempty(kind)
        batchdeck_profile('save', 'worker', str2double(getenv('BATCHDECK_WORKER')));
        return
    end
    [values, seconds, failure] = run_slice(call, parse_inputs(header, first_task, task_count, text));
    if numel(values) > 1 && all(cellfun('isclass', values, 'double') & cellfun('prodofsize', values) == 1 & cellfun('isreal', values))
        values = full([values{:}]); % far quicker to print and to save
    end
    batchdeck_write_frame('json', first_task, numel(values), format_json_lines(values, output_count), serialize_values(values), ...
        [sprintf('%d\n', ceil(seconds * 1e6)), failure]);
end
end

function call = make_task_function(f, output_count, extra_arguments, order, is_grid)
% Returns a handle that maps a task's input to one value.
if is_grid
    call = @(point) collect_outputs(f, output_count, [point, extra_arguments], order);
elseif output_count ~= 1 || ~isempty(extra_arguments)
    call = @(input) collect_outputs(f, output_count, [{input}, extra_arguments], order);
else
    call = f;
end
end

function value = collect_outputs(f, output_count, inputs, order)
value = cell(1, output_count);
if output_count == 0
    f(inputs{order});
else
    [value{:}] = f(inputs{order});
end
if output_count == 1
    value = value{1};
end
end

function [values, seconds, failure] = run_slice(call, inputs)
% Recording the position costs more than a tiny task, so it is done once per stride.
stride = min(ceil(numel(inputs) / 50), 64);
values = cell(size(inputs));
failure = '';
start_time = tic;
batchdeck_profile('resume');
try
    for start = 1:stride:numel(inputs)
        if should_stop_slice(start - 1, stride)
            values = values(1:start - 1);
            break
        end
        for task = start:min(start + stride - 1, numel(inputs))
            values{task} = call(inputs{task});
        end
    end
catch exception
    values = values(1:task - 1);
    failure = format_task_error(exception);
end
batchdeck_profile('pause');
seconds = toc(start_time);
end

function should_stop = should_stop_slice(position, stride)
batchdeck_exit_if_forked();
% Reopen the file each time, or fread would return buffered data.
progress = fopen('/dev/fd/5', 'r+');
fwrite(progress, [position, stride], 'int32');
fseek(progress, 8, 'bof');
should_stop = fread(progress, 1, 'int32') ~= 0;
fclose(progress);
end

function inputs = parse_inputs(header, first_task, task_count, text)
if strcmp(header{1}, 'range')
    inputs = num2cell(str2double(header{2}) + (first_task - 1 + (0:task_count - 1)) * str2double(header{3}));
elseif strcmp(header{1}, 'grid')
    inputs = num2cell(reshape(batchdeck_numbers(parse_fields(text)), [], task_count)', 2)';
else
    inputs = parse_fields(text);
end
end

function fields = parse_fields(text)
% Returns the unescaped fields of all lines as one row.
text(text == char(10)) = [];
ends = find(text == char(31));
text(ends) = [];
fields = mat2cell(text, 1, diff([0, ends]) - 1);
if any(text == '\')
    fields = cellfun(@unescape_field, fields, 'UniformOutput', false);
end
end

function field = unescape_field(field)
[literals, codes] = regexp(field, '\\(0037|.)', 'split', 'match');
[~, code_indices] = ismember(codes, {'\\', '\n', '\0037'});
replacements = {'\', char(10), char(31)};
pieces = [literals; replacements(code_indices), {''}];
field = [pieces{:}];
end

function text = format_json_lines(values, output_count)
if isempty(values)
    text = '';
elseif output_count == 0
    text = repmat(sprintf('null,\n'), 1, numel(values));
elseif ~iscell(values)
    text = batchdeck_json(values);
    text = [strrep(text(2:end - 1), ' ', char(10)) ',' char(10)];
else
    lines = cellfun(@batchdeck_json, values, 'UniformOutput', false);
    text = sprintf('%s,\n', lines{:});
end
end

function bytes = serialize_values(values)
file = [tempname '.mat'];
batchdeck_save(file, struct('outputs', {values}));
stream = fopen(file, 'r');
bytes = fread(stream, Inf, '*uint8');
fclose(stream);
delete(file);
end

function text = format_task_error(exception)
[summary, trace] = batchdeck_format_error(exception);
text = [summary char(10) trace];
end
