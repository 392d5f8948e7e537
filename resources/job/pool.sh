# shellcheck shell=bash
# pool WORKERS GPUS IDLE_SECONDS LAUNCHER...: starts the runner on the job's ranks. If IDLE_SECONDS is 0,
# .batchdeck/driver_script defines batchdeck_run_work, which the coordinator runs as a child process.
bd_control_directory=$BATCHDECK_FOLDER/.batchdeck bd_error_file=$BATCHDECK_FOLDER/task-output/pool.error
for bd_file in "$bd_control_directory"/{status,finalizing}; do [ ! -e "$bd_file" ] || rm "$bd_file" || exit; done
# All ranks exit with 0, since launchers are slow and verbose after a nonzero exit status.
[ "$3" != 0 ] || cat >>"$bd_control_directory/driver_script" <<'END'
exec >>"$BATCHDECK_FOLDER/stdout.log" 2>>"$BATCHDECK_FOLDER/stderr.log"
batchdeck_run_work
echo $? >"$BATCHDECK_FOLDER/.batchdeck/status"
END
# For a launcher that does not pass the variables on to other nodes.
(umask 077 && export -p >"$bd_control_directory/environment")

trap bd_received_sigterm=1 TERM
# shellcheck disable=SC2016
"${@:4}" bash -c '. "$1/.batchdeck/rank_environment.sh" "$1/.batchdeck"; exec "$0" "$@"' \
    "$BATCHDECK_RUNNER" "$BATCHDECK_FOLDER" "${@:1:3}" </dev/null
bd_status=$?
# Open MPI 4 occasionally crashes in MPI_Finalize, when all the work is done and recorded.
[ -n "$bd_received_sigterm" ] || [ ! -e "$bd_control_directory/finalizing" ] || bd_status=0
if [ $bd_status = 0 ] && [ "$3" = 0 ]; then
    read -r bd_status <"$bd_control_directory/status" || bd_status=1
elif [ $bd_status != 0 ] && [ -z "$bd_received_sigterm" ] && [ ! -s "$bd_error_file" ]; then
    echo "One of the pool’s processes was killed or could not start, and $4 exited with code $bd_status" >"$bd_error_file"
    ! grep -qiE 'MPI_Init|PMI_Init|PMI support|PMIx?_Abort' "$BATCHDECK_FOLDER/stderr.log" ||
        echo "The MPI library could not start under $4. Validate the profile to find a launcher that works" >"$bd_error_file"
fi
exit "$bd_status"
