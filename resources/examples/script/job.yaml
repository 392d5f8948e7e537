format: 1
script: report.sh
