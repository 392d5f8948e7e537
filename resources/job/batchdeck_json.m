function text = batchdeck_json(value)
% Encodes value as JSON. Unlike jsonencode, it keeps every number exact, and distinguishes NaN from Inf.
if numel(value) > 1e6
    text = encode_summary(value);
elseif ischar(value) && ismatrix(value) && size(value, 1) <= 1
    text = encode_string(value);
elseif isstruct(value) && isscalar(value)
    names = fieldnames(value);
    text = ['{' join_with_commas(cellfun(@(name) [encode_string(name) ': ' batchdeck_json(value.(name))], names, 'UniformOutput', false)) '}'];
elseif ~(iscell(value) || isstruct(value) || islogical(value) || (isnumeric(value) && isreal(value))) || ~ismatrix(value)
    text = encode_summary(value);
elseif size(value, 1) > 1 && size(value, 2) > 1
    text = ['[' join_with_commas(arrayfun(@(row) batchdeck_json(value(row, :)), 1:size(value, 1), 'UniformOutput', false)) ']'];
elseif iscell(value)
    text = ['[' join_with_commas(cellfun(@batchdeck_json, value, 'UniformOutput', false)) ']'];
elseif isstruct(value)
    text = ['[' join_with_commas(arrayfun(@batchdeck_json, value, 'UniformOutput', false)) ']'];
elseif isscalar(value)
    text = encode_numbers(full(value));
else
    text = ['[' encode_numbers(full(value)) ']'];
end
end

function text = encode_numbers(values)
if isempty(values)
    text = '';
    return
elseif islogical(values)
    text = strrep(strrep(sprintf('%d, ', values), '1', 'true'), '0', 'false');
elseif isinteger(values)
    text = sprintf('%d, ', values);
    if isa(values, 'uint64')
        text = sprintf('%u, ', values);
    end
elseif all(values(:) == round(values(:)) & abs(values(:)) < 1e15 & 1 ./ values(:) ~= -Inf)
    text = sprintf('%d, ', values);
else
    % Use the shorter form wherever it round-trips.
    values = double(values(:)');
    digits = 17 - 2 * (sscanf(sprintf('%.15g ', values), '%f')' == values);
    text = regexprep(sprintf('%.*g, ', [digits; values]), {'NA,', '(-?Inf|NaN)'}, {'NaN,', '"$1"'});
end
text = text(1:end - 2);
end

function text = join_with_commas(parts)
text = strjoin(reshape(parts, 1, []), ', ');
end

function text = encode_string(value)
text = strrep(strrep(reshape(value, 1, []), '\', '\\'), '"', '\"');
for code = unique(double(text(double(text) < 32)))
    if ~isempty(code)
        text = strrep(text, char(code), sprintf('\\u%04x', code));
    end
end
text = ['"' text '"'];
end

function text = encode_summary(value)
display_text = sprintf('%dx', size(value));
display_text = [display_text(1:end - 1) ' ' class(value)];
if numel(value) <= 100
    display_text = strtrim(evalc('disp(value)'));
end
text = ['{"type": ' encode_string(class(value)) ', "text": ' encode_string(display_text) '}'];
end
