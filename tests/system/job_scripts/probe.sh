#!/bin/bash
# probe DIRECTORY: run by each job script of script_comparison_test. Writes what the script can observe of its
# process to a file in DIRECTORY.
PATH_OF_SCRIPT=$PATH PATH=$PATH:/usr/bin:/bin
export PATH_OF_SCRIPT
output=$1/probe.${SLURM_ARRAY_TASK_ID:-${SGE_TASK_ID:-0}}
[ ! -e "$output" ] || exit 0
files=$(for descriptor in "/proc/$PPID/fd/"?; do echo "${descriptor##*/} $(readlink "$descriptor")"; done)
{
    echo "$files"
    pwd
    umask
    ulimit -a
    grep ^SigIgn "/proc/$PPID/status"
    grep ^SigBlk /proc/self/status # inherited; the script's shell blocks SIGCHLD while it forks
    env -0 | sort -z | tr '\0' '\n'
    [ -z "$SGE_TASK_ID" ] || LD_LIBRARY_PATH=/usr/lib/gridengine "$SGE_BINARY_PATH/qstat" -j "$JOB_ID"
} >"$output"
