function code = workspace_query(names)
% Returns an expression for a struct of the variables in names, except ans, which the query itself changes.
pairs = cellfun(@(name) sprintf('''%s'', {%s}', name, name), reshape(setdiff(names, {'ans'}), 1, []), 'UniformOutput', false);
code = ['struct(' strjoin(pairs, ', ') ')'];
end
