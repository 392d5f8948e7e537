# shellcheck shell=sh
# slurm_task ID[_TASK]: prints the raw job ID and the node of a job or array task, once it has started. Its
# Restarts=COUNT and SLUID=ID go to standard error.
if squeue --noheader --array --states=all "--jobs=$1" '--Format=JobID:|,BatchHost:|' 2>/dev/null | grep .; then
    scontrol show job "$1" | grep -oE '\b(Restarts|SLUID)=\w+' >&2
else
    timeout 15 sacct --noheader --allocations --parsable "--jobs=$1" --format=JobIDRaw,NodeList
    timeout 15 sacct --noheader --allocations --parsable2 "--jobs=$1" --format=Restarts,SLUID 2>/dev/null | sed 's/^/Restarts=/; s/|/ SLUID=/' >&2
fi
exit 0
