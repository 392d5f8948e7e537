function value = batchdeck_convert_maps(value, varargin)
% Converts each containers.Map, which Octave cannot save, to a struct. A second argument reverses the conversion.
convert_part = @(part) batchdeck_convert_maps(part, varargin{:});
if isa(value, 'containers.Map')
    value = struct('batchdeck_map', {{value.KeyType, value.ValueType, keys(value), convert_part(values(value))}});
elseif nargin > 1 && isfield(value, 'batchdeck_map')
    [key_type, value_type, names, parts] = value.batchdeck_map{:};
    value = containers.Map('KeyType', key_type, 'ValueType', value_type);
    for k = 1:numel(names)
        value(names{k}) = convert_part(parts{k});
    end
elseif iscell(value)
    value = cellfun(convert_part, value, 'UniformOutput', false);
elseif isstruct(value) && ~isempty(value) && ~isempty(fieldnames(value))
    value = reshape(cell2struct(convert_part(struct2cell(value(:))), fieldnames(value), 1), size(value));
end
end
