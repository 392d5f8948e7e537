function [flags, option_values] = build_flags(options)
% Converts name-value pairs to bdeck flags. `option_values` has the values, keyed by lower-case name.
option_table = {'Profile', '--profile'; 'Pool', '--pool'; 'Labs', '--mpi'; 'On', '--on'; 'AttachedFiles', '--attach'
    'CurrentFolder', '--workdir'; 'Name', '--name'; 'Time', '--time'; 'Workspace', ''};
flags = {};
option_values = struct();
if mod(numel(options), 2) ~= 0 || ~iscellstr(options(1:2:end))
    error('Options come as pairs of a name and a value, as in ''Pool'', 4.');
end
for k = 1:2:numel(options)
    row = find(strcmpi(regexprep(options{k}, '^matlabpool$', 'Pool', 'ignorecase'), option_table(:, 1)));
    if isempty(row)
        error('There is no option "%s". The options are: %s.', options{k}, strjoin(option_table(:, 1)', ', '));
    end
    value = options{k + 1};
    option_values.(lower(option_table{row, 1})) = value;
    if isempty(option_table{row, 2}) || isequal(value, 0)
        continue
    elseif isnumeric(value)
        value = num2str(value);
    end
    flags = [flags, cellfun(@(text) [option_table{row, 2} '=' text], reshape(cellstr(value), 1, []), 'UniformOutput', false)]; %#ok<AGROW>
end
end
