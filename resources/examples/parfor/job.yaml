format: 1
function: sine_wave.m
pool: 2
