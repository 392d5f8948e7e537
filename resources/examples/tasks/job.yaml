format: 1
name: factors
command: [factor, "{}"]
range: "1000000001:1000000047"
step: 2
