# shellcheck shell=sh disable=SC2016
# Part of a job's script: saves each node's GPU variables for resources/job/rank_environment.sh.
srun --mpi=none "-n$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 sh -c \
    'env | sed -En "s/^((CUDA|ROCR)_VISIBLE_DEVICES|ZE_AFFINITY_MASK|GPU_DEVICE_ORDINAL)=/$SLURMD_NODENAME &/p"' \
    </dev/null >"$BATCHDECK_FOLDER/.batchdeck/gpus"
