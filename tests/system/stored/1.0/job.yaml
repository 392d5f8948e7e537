format: 1
name: sweep
command: [./solve, --rate, "{rate}"]
param: {rate: [0.1, 0.2]}
time: 20m
memory: 2G
retries: 1
env: {A: "1"}
hold: true
