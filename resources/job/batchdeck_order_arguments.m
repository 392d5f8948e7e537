function order = batchdeck_order_arguments(file, extra_count)
% Indices that put the values of the job's parameters, followed by extra_count other arguments, in the order of
% the function in file. Parameters go by name if the function has all their names, and else by position.
names = regexp(getenv('BATCHDECK_PARAMETERS'), '\w+', 'match');
order = 1:numel(names) + extra_count;
code = regexprep(batchdeck_read_code(file), '\.\.\.[^\n]*\n', ' ');
signature = regexp(code, '^\s*function\W[^(\n]*\(([^)]*)\)', 'tokens', 'once');
if isempty(signature)
    return
end
declared = regexp(regexprep(signature{1}, '=[^,]*', ''), '[\w~]+', 'match');
[is_declared, positions] = ismember(names, declared);
if all(is_declared)
    extra_positions = setdiff(1:max([positions, numel(order)]), positions);
    if numel(extra_positions) > extra_count
        error('The argument %s of the function has no value. Give it with --param or --args.', ...
            declared{extra_positions(extra_count + 1)});
    end
    order([positions, extra_positions]) = order;
    return
end
[is_similar, positions] = ismember(lower(names), lower(declared));
misplaced = find(is_similar & positions ~= 1:numel(names), 1);
if ~isempty(misplaced)
    error(['The parameters (%s) match the function''s arguments (%s) only in part, and by position %s would go ' ...
        'to another argument.'], strjoin(names, ', '), strjoin(declared, ', '), names{misplaced});
end
end
