# shellcheck shell=bash
# Writes the journal of a job's tasks or ranks; backend/formats/journal.h has the format.
bd_output_directory=$BATCHDECK_FOLDER/task-output
[ -d "$bd_output_directory" ] || mkdir -p "$bd_output_directory"

# batchdeck_write_journal OLD_STATE NEW_STATE [DETAIL...]. Over NFS, appending to one file requires a lock. Since a site
# may have no locks, an array element also writes each line to its own file, $bd_journal_copy.
batchdeck_write_journal() {
    local bd_entry
    printf -v bd_entry '%(%s)T %s 1 %s %s %s %s' -1 "${bd_task_number:-$BATCHDECK_TASK}" "$1" "$2" "${SLURMD_NODENAME:-$HOSTNAME}" "${*:3}"
    [ -z "${bd_journal_copy:-}" ] || printf '%s\n' "$bd_entry" >>"$bd_journal_copy"
    {
        [ -n "$BATCHDECK_DIRECT_ID" ] || flock -w 60 9 2>/dev/null
        printf '%s\n' "$bd_entry" >&9
    } 9>>"$BATCHDECK_FOLDER/.batchdeck/journal"
}

# batchdeck_record_task_start OLD_STATE
batchdeck_record_task_start() {
    printf -v bd_start_time '%(%s)T' -1
    batchdeck_write_journal "$1" running
}

# batchdeck_record_task_end EXIT_CODE ATTEMPT_COUNT CAUSE
batchdeck_record_task_end() {
    local bd_now bd_state=failed bd_error=
    printf -v bd_now '%(%s)T' -1
    [ "$1 $3" != "0 exit" ] || bd_state=finished
    [ "$1" = 0 ] || [ "$3" = signal ] || [ ! -f "$bd_output_directory/$BATCHDECK_TASK.error" ] || read -r bd_error <"$bd_output_directory/$BATCHDECK_TASK.error"
    batchdeck_write_journal running $bd_state $((bd_now - bd_start_time)) "$@" "$bd_error"
}
