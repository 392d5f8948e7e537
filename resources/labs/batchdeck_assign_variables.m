function batchdeck_assign_variables(variables)
% Assigns each field of variables to a variable in the caller's workspace.
names = fieldnames(variables);
for k = 1:numel(names)
    assignin('caller', names{k}, variables.(names{k}));
end
end
