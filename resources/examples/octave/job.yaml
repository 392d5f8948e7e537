format: 1
function: magic_sum.m
args: '2, {4}'
