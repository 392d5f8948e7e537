# shellcheck shell=bash disable=SC1091,SC2154,SC2034
# Runs the tasks that are assigned to one array element. The job's script defines batchdeck_build_command, which turns
# the fields of a task's input into batchdeck_command.
bd_control_directory=$BATCHDECK_FOLDER/.batchdeck
. "$bd_control_directory/journal.sh"
. "$bd_control_directory/attempts.sh"

# batchdeck_begin_tasks TOTAL ELEMENT ELEMENT_COUNT, or TOTAL any to run any unclaimed tasks.
batchdeck_begin_tasks() {
    bd_task_count=$1 bd_element=$2 bd_element_count=$3 bd_journal_copy=$bd_control_directory/elements/$2
    [ "$2" != any ] || bd_journal_copy+=.${BATCHDECK_DIRECT_MARK##*.}
    trap 'bd_is_setup_done=1; exit 143' TERM
    trap '[ -n "$bd_is_setup_done" ] || { bd_setup_exit_code=$?; batchdeck_run_tasks; }' EXIT
}

# Prints a line for each task of this element: the number, and then the fields.
batchdeck_list_tasks() {
    { cat "$bd_control_directory/todo" 2>/dev/null || seq "$bd_task_count"; } | LC_ALL=C awk -v element="$bd_element" -v elements="$bd_element_count" '
        BEGIN { FS = "\037" }
        NR == FNR { if (element == "any" || (FNR - element) % elements == 0) { is_assigned[$1]; order[++count] = $1 }; next }
        FNR == 1 && $1 == "range" { for (i = 1; i <= count; i++) printf "%d\037%0" $5 ".0f\037\n", order[i], $2 + (order[i] - 1) * $3 }
        (FNR - 1) in is_assigned { print (FNR - 1) FS $0 }' - "$bd_control_directory/inputs"
}

# Claims a task by creating its log exclusively. Sets bd_previous_state to the task's state in the journal.
batchdeck_claim_task() {
    local bd_exit_code bd_cause
    bd_previous_state=queued
    set -C
    { true >"$bd_log_prefix.out"; } 2>/dev/null && set +C && return 0
    set +C
    [ -e "$bd_log_prefix.out" ] || { true >"$bd_log_prefix.out" || exit; }
    [ "$bd_element" != any ] || return 1
    # The element was requeued, and reruns its interrupted tasks.
    read -r _ _ _ _ bd_previous_state _ _ bd_exit_code _ bd_cause _ < <(grep -a "^[^ ]* $bd_task_number 1 " "$bd_control_directory/journal" | tail -n 1)
    [ "$bd_exit_code" != 143 ] || [ "$bd_cause" != exit ] || bd_cause=signal # the task may get the signal before this shell does
    case ${bd_previous_state:=queued}/$bd_cause in
    finished/*) return 1 ;;
    failed/exit | failed/timeout) bd_result=1 && return 1 ;;
    esac
    true >"$bd_log_prefix.out"
}

# Removes the task number from a line of batchdeck_list_tasks. A job script's own array uses its indices as task IDs.
batchdeck_select_task() {
    bd_task_number=${batchdeck_fields[0]} batchdeck_fields=("${batchdeck_fields[@]:1}")
    BATCHDECK_TASK=$bd_task_number
    [ -z "$batchdeck_has_indices" ] || BATCHDECK_TASK=$((10#${batchdeck_fields[0]}))
}

batchdeck_apply_input() {
    local bd_index IFS=' '
    for bd_index in "${!batchdeck_fields[@]}"; do
        printf -v "batchdeck_fields[$bd_index]" %b "${batchdeck_fields[bd_index]}"
        [ "${bd_header[0]}" != grid ] || export "BATCHDECK_PARAM_${bd_header[bd_index + 1]}=${batchdeck_fields[bd_index]}"
    done
    [ "${bd_header[0]}" != distinct ] || return 0
    export BATCHDECK_INPUT="${batchdeck_fields[*]}"
    IFS=$'\037'
    export BATCHDECK_INPUTS="${batchdeck_fields[*]}"
}

# Handles an event from batchdeck_run_with_retries: retry, timeout or signal.
batchdeck_record_event() {
    bd_cause=$1
    case $1 in
    retry) bd_cause='exit' bd_attempt_count=$((bd_attempt_count + 1)) && true >"$bd_log_prefix.out" && rm -f "$bd_log_prefix.error" ;;
    signal) batchdeck_record_task_end 143 "$bd_attempt_count" signal ;;
    esac
}

# batchdeck_run_tasks RETRIES TIMEOUT keep|drop: fails if any task fails.
batchdeck_run_tasks() {
    set +eu
    bd_is_setup_done=1 bd_result=0
    trap bd_received_sigterm=1 TERM
    IFS=$'\037' read -ra bd_header <"$bd_control_directory/inputs"
    while [ -z "$bd_received_sigterm" ] && IFS=$'\037' read -ra batchdeck_fields <&3; do
        batchdeck_select_task
        bd_log_prefix=$bd_output_directory/$BATCHDECK_TASK bd_attempt_count=1 bd_cause='exit'
        batchdeck_claim_task || continue
        if [ -n "$bd_setup_exit_code" ]; then
            printf '%s\n' "${bd_setup_error:=$(tail -n 5 "$BATCHDECK_FOLDER/stderr.log")}" >>"$bd_log_prefix.err"
            batchdeck_write_journal "$bd_previous_state" failed 0 "$bd_setup_exit_code" 0 setup
            continue
        fi
        batchdeck_apply_input
        batchdeck_build_command
        batchdeck_record_task_start "$bd_previous_state"
        bd_stdout_path=$bd_log_prefix.out
        [ "$3" = keep ] || bd_stdout_path=/dev/null
        batchdeck_run_with_retries "$1" "$2" "${batchdeck_command[@]}" >>"$bd_stdout_path" 2>>"$bd_log_prefix.err" </dev/null 3<&-
        bd_status=$?
        [ $bd_cause = signal ] || batchdeck_record_task_end $bd_status $bd_attempt_count $bd_cause
        [ $bd_status = 0 ] || bd_result=1
    done 3< <(batchdeck_list_tasks)
    [ -z "$bd_received_sigterm$bd_setup_exit_code" ] || exit 1
    return $bd_result
}
