#!/bin/bash -l

set +eux
cd "$HOME"/batchdeck/job1-sb4kzvuionxn || exit
export BATCHDECK_JOB=job1 BATCHDECK_FOLDER=$PWD BATCHDECK_TASK=1
PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH
exec >>stdout.log 2>>stderr.log
batchdeck_note() { echo "$(date +%s) $*" >>"$BATCHDECK_FOLDER/record"; }
trap 'batchdeck_note signal' TERM
batchdeck_note start "$BATCHDECK_DIRECT_ID" "$HOSTNAME"
(
    cd /home/researcher || exit
    batchdeck_note run "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    exec -- sh -c 'echo out; echo err >&2; exit 3'
)
status=$?
batchdeck_note exit $status
(exit $status)
