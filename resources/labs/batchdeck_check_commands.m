function batchdeck_check_commands(names, variables)
% A script inside a parfor or spmd would assign variables that cannot be known in advance.
% A loop over a 0-by-1 cell array runs once in Octave 10, so the selection is made a row.
for name = reshape(names(~isfield(variables, names)), 1, [])
    file = which([name{1} '.m']);
    if exist(file, 'file') == 2 && batchdeck_is_script(file)
        error('batchdeck:refused', 'The script "%s" cannot be called inside parfor or spmd. Make it a function.', name{1});
    end
end
end
