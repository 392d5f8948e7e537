function part = batchdeck_get_part(array)
part = array.part;
end
