function batchdeck_values = batchdeck_globals(batchdeck_names_or_values)
% Reads the global variables with these names into a struct, or sets them from one.
batchdeck_values = struct();
if isstruct(batchdeck_names_or_values)
    for batchdeck_name = fieldnames(batchdeck_names_or_values)'
        eval(strrep('global NAME; NAME = batchdeck_names_or_values.NAME;', 'NAME', batchdeck_name{1}));
    end
else
    for batchdeck_k = 1:numel(batchdeck_names_or_values)
        eval(strrep('global NAME; batchdeck_values.NAME = NAME;', 'NAME', batchdeck_names_or_values{batchdeck_k}));
    end
end
end
