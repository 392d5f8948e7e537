#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job3-zx8v74nwf7j3 || exit
export BATCHDECK_JOB=job3 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
batchdeck_note() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/record"; }
trap 'batchdeck_note signal' TERM
batchdeck_note start "$BATCHDECK_DIRECT_ID" "$HOSTNAME"
(
    cd /home/researcher || exit
    . "$BATCHDECK_FOLDER/.batchdeck/runner.sh" .runner/9c83a3996789
    batchdeck_work() {
        bash "$BATCHDECK_FOLDER/.batchdeck/hand_over.sh" functions 3 0 0 keep 0 env BATCHDECK_FILE=/home/researcher/f.py BATCHDECK_FUNCTION='' BATCHDECK_ARGS='' BATCHDECK_INPUT_TYPE=numbers python3 -u "$BATCHDECK_FOLDER/.batchdeck/batchdeck_worker.py"
    }
    declare -f batchdeck_work >"$BATCHDECK_FOLDER/.batchdeck/front"
    export BATCHDECK_WORKERS=1
    export OMPI_ALLOW_RUN_AS_ROOT="${OMPI_ALLOW_RUN_AS_ROOT-1}"
    export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="${OMPI_ALLOW_RUN_AS_ROOT_CONFIRM-1}"
    export OMPI_MCA_mpi_yield_when_idle="${OMPI_MCA_mpi_yield_when_idle-1}"
    export OMPI_MCA_rmaps_base_oversubscribe="${OMPI_MCA_rmaps_base_oversubscribe-1}"
    export PRTE_MCA_rmaps_default_mapping_policy="${PRTE_MCA_rmaps_default_mapping_policy-:oversubscribe}"
    export OMPI_MCA_hwloc_base_binding_policy="${OMPI_MCA_hwloc_base_binding_policy-none}"
    export PRTE_MCA_hwloc_default_binding_policy="${PRTE_MCA_hwloc_default_binding_policy-none}"
    batchdeck_note run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    exec bash "$BATCHDECK_FOLDER/.batchdeck/pool.sh" 1 0 0 mpirun -n 2
)
status=$?
rm -f .batchdeck/environment
[ $status = 0 ] || batchdeck_note error "$(cat task-output/*.error 2>/dev/null | head -n 1)"
batchdeck_note exit $status
(exit $status)
