function sizes = batchdeck_get_size(array)
sizes = array.layout{3};
end
