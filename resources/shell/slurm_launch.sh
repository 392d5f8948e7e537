# shellcheck shell=bash
# Part of a job's script, before its launcher.
# After --export=NONE or NIL, srun would start the ranks without the job's environment.
export SLURM_EXPORT_ENV=ALL
# A requeued job reuses its step IDs. MPICH 5 would then find the shared memory of the killed step, and hang.
for ((batchdeck_step = 0; batchdeck_step < ${SLURM_RESTART_COUNT:-0}; batchdeck_step++)); do
    srun --mpi=none -N1 -n1 true </dev/null
done
