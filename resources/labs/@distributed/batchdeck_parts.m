function [parts, layout] = batchdeck_parts(array)
parts = array.parts{1};
layout = array.layout;
end
