function full_array = gather(array, varargin)
layout = batchdeck_get_layout(array.split{1});
full_array = gcat(array.part, layout{1}, varargin{:});
end
