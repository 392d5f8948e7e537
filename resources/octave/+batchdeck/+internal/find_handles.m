function handles = find_handles(values)
% The function handles among the cells, and those that they have captured.
handles = reshape(values(cellfun(@(value) isa(value, 'function_handle'), values)), 1, []);
for handle = handles
    info = functions(handle{1});
    if isfield(info, 'workspace') && ~isempty(info.workspace)
        handles = [handles, batchdeck.internal.find_handles(struct2cell(info.workspace{1}))]; %#ok<AGROW>
    end
end
end
