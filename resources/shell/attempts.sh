# shellcheck shell=bash
# Part of a job's script: batchdeck_run_with_retries RETRIES TIMEOUT COMMAND... runs the command until it
# succeeds, has no retry left, or the job is stopped. Its variables have a prefix, since they would
# otherwise override exported variables of the same name in the command's environment.
batchdeck_run_with_retries() {
    local bd_retries=$1 bd_timeout=$2 bd_status
    shift 2
    [ "$bd_timeout" = 0 ] || set -- timeout -k 5 "$bd_timeout" "$@"
    # timeout has a process group of its own, which not every scheduler signals.
    trap 'bd_received_sigterm=1; [ "${bd_timeout:-0}" = 0 ] || kill $! 2>/dev/null' TERM
    while true; do
        SECONDS=0
        # Run in the background, so that SIGTERM is recorded even if the command ignores it.
        (exec -- "$@") <&0 &
        wait $!
        bd_status=$?
        # A scheduler signals processes one at a time, so the command may receive SIGTERM first.
        [ -n "$bd_received_sigterm$BATCHDECK_DIRECT_ID" ] || sleep "$([ $bd_status = 143 ] && echo 1 || echo 0.1)"
        [ -z "$bd_received_sigterm" ] || { batchdeck_record_event signal && wait $! 2>/dev/null; return 143; }
        [ "$bd_timeout" = 0 ] || [ $SECONDS -lt "$bd_timeout" ] || case $bd_status in 124 | 137) batchdeck_record_event timeout "$bd_timeout" ;; esac
        [ $bd_status != 0 ] && [ $((bd_retries--)) -gt 0 ] || return $bd_status
        batchdeck_record_event retry $bd_status "$(wc -c <"$BATCHDECK_FOLDER/stdout.log")"
    done
}
