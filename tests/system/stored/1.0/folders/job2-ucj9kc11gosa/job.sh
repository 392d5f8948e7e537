#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job2-ucj9kc11gosa || exit
export BATCHDECK_JOB=job2 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
. .batchdeck/tasks.sh
batchdeck_choose() {
    batchdeck_command=(echo "${batchdeck_fields[@]}")
}
trap : TERM
(
    batchdeck_begin 2 any
    cd /home/researcher || exit
    batchdeck_run_tasks 0 0 keep
)
