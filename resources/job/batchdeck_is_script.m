function is_script = batchdeck_is_script(file)
is_script = isempty(regexp(batchdeck_read_code(file), '^\s*(function|classdef)\W', 'once'));
end
