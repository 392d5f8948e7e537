function [name, bytes] = batchdeck_pack(value)
% Serializes value to a file for the runner. Returns the file name and the value's size in memory.
persistent count
mlock();
count = sum(count) + 1;
name = sprintf('%d.mat', count);
file = [batchdeck_state('scratch') '/' name];
format = '-v7';
if exist('OCTAVE_VERSION', 'builtin')
    format = '-binary';
end
info = whos('value');
bytes = info.bytes;
try
    save(file, 'value', format);
catch
    plain = batchdeck_convert_maps(value); %#ok<NASGU>
    try
        save(file, 'plain', format);
    catch exception
        error('batchdeck:unsendable', 'A value cannot be sent to another process: %s', exception.message);
    end
end
end
