function keys = batchdeck_keys(values)
keys = values.keys;
end
