format: 1
name: squares
command: [./squares]
pvm: 3
attach: [squares.c]
setup: cc -o squares squares.c -lpvm3
