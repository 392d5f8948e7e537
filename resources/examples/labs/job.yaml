format: 1
function: matrix_product.m
args: '1, {6}'
mpi: 3
