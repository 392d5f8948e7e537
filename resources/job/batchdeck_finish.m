function batchdeck_finish()
% Runs when a function or script has ended: saves its profile, if there is one, and checks a driver's spmd blocks.
batchdeck_exit_if_forked();
if strcmp(getenv('BATCHDECK_ROLE'), 'lab')
    batchdeck_profile('save', 'lab', str2double(getenv('BATCHDECK_TASK')));
else
    batchdeck_profile('save', 'worker', 0);
end
if strcmp(getenv('BATCHDECK_ROLE'), 'driver') && exist('batchdeck_check_spmd', 'file')
    batchdeck_check_spmd('loaded');
end
end
