function array = batchdeck_split_array()
% The parent class of distributed and codistributed, which each have gather, batchdeck_get_size and
% batchdeck_get_part. They are old-style classes, since Octave evaluates any classdef object as false.
% Most of Octave's functions raise an error for an object. backend/launch/split_array_methods.cpp generates a
% method for each function that would otherwise describe the object instead of the array.
array = class(struct(), 'batchdeck_split_array');
end
