function batchdeck_setenv(name, value)
% setenv, as a rewritten file calls it: the workers get the variable too.
if nargin < 2
    value = '';
end
setenv(name, value);
environment = batchdeck_state('environment');
batchdeck_state('environment', [environment(~strcmp(environment(:, 1), name), :); {name, value}]);
end
