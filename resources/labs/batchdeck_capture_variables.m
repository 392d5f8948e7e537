function variables = batchdeck_capture_variables(defined_names, names, varargin)
% Returns a struct of the caller's variables that are in both names and defined_names. More fields may follow, as for struct().
variables = struct(varargin{:});
for k = 1:numel(names)
    if any(strcmp(names{k}, defined_names))
        variables.(names{k}) = evalin('caller', names{k});
    end
end
end
