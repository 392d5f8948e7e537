function [output, diagnostics] = bdeck(cli_arguments, accepted_statuses)
% Runs bdeck with cli_arguments, and returns its output. Raises an error unless its exit status is in accepted_statuses,
% which defaults to 0.
if nargin < 2
    accepted_statuses = 0;
end
program = fullfile(fileparts(mfilename('fullpath')), '..', '..', '..', '..', '..', 'bin', 'bdeck');
directory = batchdeck.internal.scratch();
stderr_file = fullfile(directory.path, 'said');
quoted = strrep([{program}, cli_arguments, {stderr_file}], '''', '''\''''');
[status, output] = system([sprintf('''%s'' ', quoted{1:end - 1}), sprintf('2>''%s''', quoted{end})]);
diagnostics = fileread(stderr_file);
[errors, other_text] = regexp(diagnostics, '^\{"error":[^\n]*', 'match', 'split', 'lineanchors');
diagnostics = other_text{1};
for index = 1:numel(errors)
    decoded = jsondecode(errors{index});
    diagnostics = [diagnostics, sprintf('bdeck: %s\n  %s\n  %s', decoded.error.message, decoded.error.remedy, decoded.error.raw), other_text{index + 1}];
end
if ~any(status == accepted_statuses)
    error('batchdeck:bdeck', '%s', strtrim(diagnostics));
end
end
