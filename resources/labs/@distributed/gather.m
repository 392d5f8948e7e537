function full_array = gather(array)
parts = subsref(array.parts{1}, substruct('()', {':'}));
full_array = cat(array.layout{1}, parts{:});
end
