format: 1
name: logistic-map
function: logistic.py:settle
param:
  rate: [2.5, 3.2, 3.5, 3.9]
  start: [0.1, 0.7]
args: "[1000]"
