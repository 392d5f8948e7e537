format: 1
name: collatz
function: collatz.py:steps
range: "1:1000000"
pool: 2
