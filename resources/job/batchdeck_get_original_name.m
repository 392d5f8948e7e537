function [name, line_offset] = batchdeck_get_original_name(name)
% Returns a function's name without the parts added by rewriting. The body of a parfor or spmd becomes a function at
% the end of its file, line_offset lines further down.
block = regexp(name, 'batchdeck_(parfor|spmd)_(\w*)_(\d+)_less(\d+)', 'tokens', 'once');
name = strrep(name, 'batchdeck_staged_', '');
line_offset = 0;
if ~isempty(block)
    name = sprintf('%s>%s:%s', block{[2, 1, 3]});
    line_offset = str2double(block{4});
end
end
