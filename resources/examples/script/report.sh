#!/bin/bash
#SBATCH --job-name=node-report
#SBATCH --time=2
# A job script like any that you would give to sbatch. Its directives beat the profile.
echo "Running on $(hostname), which has $(nproc) CPUs"
df -h . >disk.txt
echo "Wrote disk.txt"
