function is_savable = can_save(value)
% Octave cannot save objects, such as jobs and maps.
is_savable = ~isa(value, 'onCleanup');
try
    if is_savable && exist('OCTAVE_VERSION', 'builtin') && ~(isnumeric(value) || ischar(value) || islogical(value))
        [~] = save('-binary', '-', 'value');
    end
catch
    is_savable = false;
end
end
