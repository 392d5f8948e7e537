format: 1
function: midpoint_pi.m
args: '1, {1e6}'
pool: 2
