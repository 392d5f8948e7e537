# shellcheck shell=bash
# . runner.sh SOURCE: sets BATCHDECK_RUNNER to the runner, which it builds if need be, and prepares MPI for it.
bd_control_directory=$BATCHDECK_FOLDER/.batchdeck bd_error_file=$BATCHDECK_FOLDER/task-output/pool.error
mkdir -p "${bd_error_file%/*}" && rm -f "$bd_error_file" || exit
if ! BATCHDECK_RUNNER=$(bash "$bd_control_directory/pool_runner.sh" "${BATCHDECK_FOLDER%/*}/$1" 2>"$bd_control_directory/build.log"); then
    cat "$bd_control_directory/build.log" >&2
    tail -n 1 "$bd_control_directory/build.log" >"$bd_error_file"
    exit 1
fi
export BATCHDECK_RUNNER BATCHDECK_MPI_SETTINGS=
for bd_name in "${!OMPI_@}" "${!PRTE_@}" "${!PMIX_@}" "${!HWLOC_@}"; do BATCHDECK_MPI_SETTINGS+=$bd_name=${!bd_name}$'\n'; done
# On one host, network and device discovery would dominate the startup time.
[ -z "$BATCHDECK_DIRECT_ID" ] || export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader HWLOC_COMPONENTS=-linuxio,-pci HWLOC_PLUGINS_PATH=/dev/null
# Otherwise srun would leave the other ranks waiting for one that was killed.
export SLURM_KILL_BAD_EXIT=1
