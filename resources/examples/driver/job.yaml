format: 1
name: estimate-pi
function: estimate.py:main
args: "[200]"
pool: 2
