function batchdeck_refuse_operation(name)
error('%s cannot be applied to a distributed array. Use gather, or getLocalPart inside spmd.', name);
end
