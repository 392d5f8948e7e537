function fields = batchdeck_numbers(fields)
% Converts the numeric strings in fields to numbers.
is_number = ~cellfun(@isempty, regexp(fields, '^[+-]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?([eE][+-]?\d+)?$', 'once'));
fields(is_number) = num2cell(str2double(fields(is_number)));
end
