# shellcheck shell=sh
# modules: prints the available modules that provide MPI or an interpreter.
command -v module >/dev/null || exit 0
module -t avail 2>&1 | grep -iE '^[^/ ]*(mpi|mvapich|python|conda|miniforge|octave|matlab)[^ ]*[^:/]$' |
    grep -vi '^compiler' | sed 's/(.*)$//' | head -n 200
