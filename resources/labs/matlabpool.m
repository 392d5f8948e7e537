function count = matlabpool(varargin)
% The legacy interface to the job's pool: matlabpool open, matlabpool close and matlabpool('size').
if any(strcmpi(varargin, 'size'))
    count = batchdeck_state('workers') * batchdeck_state('is_open');
elseif any(strcmpi(varargin, 'close'))
    batchdeck_state('is_open', false);
else
    parpool();
end
end
