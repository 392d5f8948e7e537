function layout = batchdeck_get_layout(codistributor)
% Returns {dimension, partition, global size} of a codistributor. Octave cannot read a classdef property inside
% a method of an old-style class, so those methods call this function.
layout = {codistributor.Dimension, codistributor.Partition, codistributor.GlobalSize};
end
