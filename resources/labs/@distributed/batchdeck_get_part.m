function part = batchdeck_get_part(array)
part = subsref(array.parts{1}, substruct('{}', {1}));
end
