function merged = batchdeck_merge_structs(merged, overrides)
% Merges two structs. Fields of the second override those of the first.
names = fieldnames(overrides);
for k = 1:numel(names)
    merged.(names{k}) = overrides.(names{k});
end
end
