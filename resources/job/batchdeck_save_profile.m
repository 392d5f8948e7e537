function batchdeck_save_profile(state, process_kind, number)
% Writes the data of batchdeck_profile in the format described in backend/results/code_profile.h.
info = profile('info');
if isfield(info, 'Hierarchical')
    [names, times] = sum_call_tree(info, state);
else
    table = info.FunctionTable; % MATLAB's
    names = cellfun(@get_display_name, {table.FunctionName}, 'UniformOutput', false);
    times = [[table.NumCalls]; [table.TotalTime]; arrayfun(@(row) row.TotalTime - sum([row.Children.TotalTime]), table(:)')]';
end
% The profiler calls a function NAME, or FILE>NAME if it is not its file's first.
format_names = @(pattern, replacement) cellfun(@get_display_name, regexprep(state.names, pattern, replacement), 'UniformOutput', false);
traffic_names = [format_names('^.*>', ''); format_names('^(?:.*/)?([^/]*)\.m>(?:.*>)?', '$1>')];
directory = [getenv('BATCHDECK_FOLDER') '/task-output/profile'];
[~, ~] = mkdir(directory);
stream = fopen(sprintf('%s/%s.%d.prof', directory, process_kind, number), 'w');
fprintf(stream, 'L\t%.6f\t%.6f\t%.6f\t%d\n', state.seconds, state.all_costs);
for k = find(~cellfun(@isempty, names))
    costs = max([zeros(1, 3); state.costs(any(strcmp(traffic_names, names{k}), 1), :)], [], 1);
    fprintf(stream, 'F\t%s\t%d\t%.6f\t%.6f\t%.6f\t%.6f\t%d\n', names{k}, times(k, :), costs);
end
for lab = find(state.sent(:, 2))'
    fprintf(stream, 'E\t%d\t%d\t%d bytes\t%d msgs sent\n', number, lab - 1, state.sent(lab, :));
end
fclose(stream);
end

function name = get_display_name(name)
% Empty for operators and Batchdeck's own functions, whose time counts as their caller's.
name = regexprep(batchdeck_get_original_name(name), {'^batchdeck_(parfor|spmd)$', '^anonymous@.*/([^/]*):(\d+):\d+$'}, {'$1', '@ in $1:$2'});
if ~isempty(regexp(name, '^(batchdeck_|binary |prefix |postfix |unary |anonymous@|@<|(mpi)?profile$|__profiler|feval$|evalin$|mfilename$)', 'once'))
    name = '';
end
end

function [names, times] = sum_call_tree(info, state)
% A row of calls, total and self time for each name. It does not look inside Batchdeck's own functions.
raw_names = [{info.FunctionTable.FunctionName}, {state.root}];
[names, ~, rows] = unique(cellfun(@get_display_name, raw_names, 'UniformOutput', false));
is_opaque = ~cellfun(@isempty, regexp(raw_names, ['^(batchdeck_(?!staged_|(parfor|spmd)_)|(mpi)?profile$|' ...
    'lab(index|Send|Receive|SendReceive|Probe|Broadcast|Barrier)$|numlabs$|g(op|plus|cat)$)'], 'once'));
times = zeros(numel(names), 3);
pending = {struct('Index', numel(raw_names), 'TotalTime', state.seconds, 'NumCalls', 1, 'Children', {info.Hierarchical}), []};
while ~isempty(pending)
    [node, ancestor_rows] = pending{end, :};
    pending(end, :) = [];
    row = rows(node.Index);
    if ~isempty(names{row})
        times(row, :) = times(row, :) + [node.NumCalls, node.TotalTime * ~any(ancestor_rows == row), node.TotalTime];
        if ~isempty(ancestor_rows)
            times(ancestor_rows(end), 3) = times(ancestor_rows(end), 3) - node.TotalTime;
        end
        ancestor_rows(end + 1) = row; %#ok<AGROW>
    end
    for k = 1:numel(node.Children) * ~is_opaque(node.Index)
        pending(end + 1, :) = {node.Children(k), ancestor_rows}; %#ok<AGROW>
    end
end
names = names(times(:, 1) > 0);
times = max(times(times(:, 1) > 0, :), 0);
end
