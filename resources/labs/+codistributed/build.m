function array = build(varargin)
% For MATLAB. Octave calls the subsref of the class instead.
array = batchdeck_build(varargin{:});
end
