function mpiprofile(action, varargin)
% mpiprofile on | resume | off | clear. The collected data is saved when the job ends, for the job's Profiler tab.
switch action
    case {'on', 'resume'}
        batchdeck_profile('switch', true);
        batchdeck_profile('resume');
    case {'off', 'viewer'}
        batchdeck_profile('switch', false);
    case {'clear', 'reset'}
        batchdeck_profile('clear');
    otherwise
        error('mpiprofile takes on, resume, off or clear.');
end
end
