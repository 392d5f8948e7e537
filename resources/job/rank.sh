# shellcheck shell=bash disable=SC1091,SC2154
# rank keep|drop COMMAND...: runs one rank of a parallel job, with logs of its own.
# Open MPI's variable takes precedence: under mpirun, SLURM_PROCID numbers the nodes.
bd_rank=${BATCHDECK_RANK:-${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${PMI_RANK:-${MV2_COMM_WORLD_RANK:-${PALS_RANKID:-${SLURM_PROCID:-0}}}}}}}
. "${0%/*}/rank_environment.sh" "${0%/*}"
. "${0%/*}/journal.sh"
export BATCHDECK_TASK=$((bd_rank + 1))
bd_cause='exit'
trap bd_cause=signal TERM
bd_log_prefix=$bd_output_directory/$BATCHDECK_TASK
[ ! -e "$bd_log_prefix.error" ] || rm "$bd_log_prefix.error"
exec >"$bd_log_prefix.out" 2>>"$bd_log_prefix.err"
[ "$1" = keep ] || exec >/dev/null
batchdeck_record_task_start queued
(exec -- "${@:2}")
bd_status=$?
[ $bd_status != 143 ] || bd_cause=signal
batchdeck_record_task_end $bd_status 1 $bd_cause
# For the job's status reason. Ranks that the launcher then stops write no error.
[ $bd_status = 0 ] || [ $bd_cause != exit ] || [ -e "$bd_log_prefix.error" ] || echo "Rank $bd_rank exited with code $bd_status" >"$bd_log_prefix.error"
# MPICH's mpirun stops the other ranks after a failure only if this one has called MPI_Init, or asks for it.
if [ $bd_status != 0 ] && [ -n "$MPI_LOCALRANKID" ] && [ -n "$PMI_FD" ]; then
    (echo "cmd=abort exitcode=$bd_status" >&"$PMI_FD") 2>/dev/null
fi
exit $bd_status
