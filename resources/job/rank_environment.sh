# shellcheck shell=bash disable=SC1091
# . rank_environment.sh CONTROL_DIRECTORY: restores in a rank what its launcher has not passed on.
[ -n "$BATCHDECK_FOLDER" ] || . "$1/environment" 2>/dev/null
# A step that mpirun starts under a recent Slurm gets no GPU variables. The file has lines of NODE NAME=VALUE.
[ ! -s "$1/gpus" ] || while read -r bd_node bd_assignment; do
    [ "$bd_node" != "$SLURMD_NODENAME" ] || export "${bd_assignment?}"
done <"$1/gpus"
