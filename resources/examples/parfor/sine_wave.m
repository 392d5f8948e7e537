% One period of a sine wave. The pool's workers share the iterations.
points = 1024;
wave = zeros(1, points);
parfor k = 1:points
    wave(k) = sin(2 * pi * k / points);
end
peak = max(wave)
