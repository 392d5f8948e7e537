function batchdeck_reject_variable(name, reason, hint)
% Raises a variable classification error that can be detected only when the parfor loop runs.
error('batchdeck:refused', 'The variable "%s" cannot be classified in this parfor loop: %s. %s', name, reason, hint);
end
