# shellcheck shell=bash disable=SC2034,SC2154,SC2064
# For script.sh: runs a command as a descendant that gets each signal exactly once, as if it were the batch shell.
#
# A scheduler signals either the batch shell alone or all of the job's processes. To tell which, a second process,
# the listener, reports each signal that it gets, and the supervisor forwards only those that the listener did not get.
# The builtin wait can lose an exit status when a signal interrupts it, so a third process runs the command in the
# foreground. All three write their events to one pipe, file descriptor 8, which the supervisor reads.

# trap_signals COMMAND: all but KILL, PIPE, CHLD, STOP and the two that the C library reserves.
trap_signals() {
    local bd_signal
    for bd_signal in {1..8} {10..12} {14..16} 18 {20..31} {34..64}; do trap "$1 $bd_signal >&8" "$bd_signal"; done
}

start_signal_forwarding() {
    exec 8<> <(:)
    # The listener ends with the supervisor, which holds its input open.
    exec 7> >(
        exec >/dev/null 2>&1
        trap_signals 'echo listener'
        echo ready >&8
        while read -r _ || [ $? -gt 128 ]; do :; done
    )
    read -r -u 8 _
    # Slurm stops a job through all of its processes. A signal to the process group alone, as from "kill 0", is
    # not a stop, so under Slurm a process outside the group reports the stop.
    if [ -n "$SLURM_JOB_ID" ]; then
        set -m
        (
            trap 'echo stop >&8' TERM
            echo ready >&8
            while kill -0 $$; do read -rt 5 _ <> <(:); done
        ) </dev/null >/dev/null 2>&1 7>&- &
        set +m
        disown
        read -r -u 8 _
    fi
    trap_signals 'echo supervisor'
}

# start_child COMMAND...: bash's message about a killed command is also written to the event pipe.
start_child() {
    {
        trap_signals :
        (
            echo "child $BASHPID" >&8
            exec 2>&6 6>&- 7>&- 8>&-
            [ "$SLURM_TASK_PID" != $$ ] || SLURM_TASK_PID=$BASHPID
            [ -z "$bd_has_separate_logs" ] || exec >>"${bd_job_logs[1]}" 2>>"${bd_job_logs[2]}"
            [ -z "$batchdeck_drops_output" ] || exec >/dev/null
            [ "$batchdeck_timeout" = 0 ] || set -- "$(type -P timeout)" -k 5 "$batchdeck_timeout" "$@"
            PATH=$bd_script_path
            exec /usr/bin/env "SHLVL=$((SHLVL - 1))" "$@"
        )
        echo "exit $?" >&8
    } <&0 6>&2 2>&8 &
    bd_parent_pid=$!
    disown
}

# bd_unmatched_counts holds, for each signal, the supervisor's receive count minus the listener's.
forward_signals() {
    local bd_signal
    for bd_signal in "${bd_pending_signals[@]}"; do
        [ "${bd_unmatched_counts[bd_signal]}" -gt 0 ] || continue
        if [ "$batchdeck_timeout" = 0 ]; then kill "-$bd_signal" "$bd_child_pid"; else pkill "-$bd_signal" -P "$bd_child_pid"; fi 2>/dev/null
    done
    bd_pending_signals=() bd_unmatched_counts=()
}

# run_child COMMAND...: sets bd_status, and bd_fatal_signal if a signal ended the command. Calls record_stop if the
# scheduler stops the job.
run_child() {
    local bd_event bd_value bd_read_timeout bd_child_pid='' bd_was_killed='' bd_pending_signals=() bd_unmatched_counts=() bd_received=() bd_broadcast=()
    bd_status='' bd_fatal_signal=''
    start_child "$@"
    while true; do
        # The scheduler signals one process after another, so the listener may report after the others.
        bd_read_timeout=10
        [ ${#bd_pending_signals[@]} = 0 ] || bd_read_timeout=0.3
        [ -z "$bd_status" ] || bd_read_timeout=0.1
        if ! read -r -t $bd_read_timeout -u 8 bd_event bd_value; then
            [ -z "$bd_status" ] || break
            [ -z "$bd_child_pid" ] || forward_signals
            kill -0 "$bd_parent_pid" 2>/dev/null || read -t 0 -u 8 || bd_status=137 bd_was_killed=1
            continue
        fi
        case $bd_event in
        child) bd_child_pid=$bd_value ;;
        stop) record_stop ;;
        exit) bd_status=$bd_value ;;
        supervisor) bd_pending_signals+=("$bd_value") bd_received[bd_value]=1 bd_unmatched_counts[bd_value]=$((bd_unmatched_counts[bd_value] + 1)) ;;
        listener)
            bd_broadcast[bd_value]=1 bd_unmatched_counts[bd_value]=$((bd_unmatched_counts[bd_value] - 1))
            [ "$bd_value" != 15 ] || [ -n "$SLURM_JOB_ID" ] || record_stop
            # timeout has a process group of its own, which not every scheduler signals.
            [ "$bd_value" != 15 ] || [ "$batchdeck_timeout" = 0 ] || kill "$bd_child_pid" 2>/dev/null
            ;;
        *) bd_was_killed=1 ;;
        esac
    done
    [ "$bd_status" -gt 128 ] || return 0
    [ -z "$bd_was_killed${bd_received[bd_status - 128]}" ] || bd_fatal_signal=$((bd_status - 128))
    [ -z "${bd_broadcast[bd_status - 128]}" ] || record_stop
}

# Ends the supervisor as the last child ended, so that the scheduler records the same exit code or signal.
exit_like_child() {
    if [ -n "$bd_fatal_signal" ]; then
        ulimit -c 0
        trap - "$bd_fatal_signal" 2>/dev/null
        kill "-$bd_fatal_signal" $$
    fi
    return "$bd_status"
}
