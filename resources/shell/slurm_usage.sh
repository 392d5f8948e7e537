# shellcheck shell=sh
# slurm_usage ID [running]: prints the allocated and used resources of a job and its steps.
if [ "$2" = running ]; then
    squeue --noheader "--jobs=$1" '--Format=JobID:|0|,TimeUsed:|,tres-alloc:|'
    timeout 15 sstat --allsteps --noheader --parsable2 "--jobs=$1" --format=JobID,TRESUsageInTot | sed 's/|/|0|0||/'
fi
timeout 15 sacct --noheader --parsable2 "--jobs=$1" --format=JobID,TotalCPU,Elapsed,AllocTRES,TRESUsageInTot,End |
    grep -v '|Unknown$'
exit 0
