function part = getLocalPart(array)
part = array.part;
end
