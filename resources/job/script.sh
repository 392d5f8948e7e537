# shellcheck shell=bash disable=SC1091,SC2034,SC2154
# The supervisor of a user's job script on its own scheduler. It runs the script's copy with the environment,
# directory and open files that the scheduler provided, and writes the job's record or journal. The generated
# supervisor.sh sources this file with the arguments HOME DIRECTORY, calls batchdeck_begin_script, runs the
# profile's set-up, and calls batchdeck_run_script.
set +aeux
batchdeck_home=$1 bd_control_directory=${0%/*}
export BATCHDECK_FOLDER=${bd_control_directory%/*} BATCHDECK_TASK=1
BATCHDECK_JOB=${BATCHDECK_FOLDER##*/}
export BATCHDECK_JOB=${BATCHDECK_JOB%%-*}
if shopt -q login_shell; then
    PATH=${BATCHDECK_PATH:+$BATCHDECK_PATH:}$PATH # as it was before the login files
    [ . -ef "$2" ] || cd "$2" || exit
fi
. "$bd_control_directory/script_logs.sh"
. "$bd_control_directory/script_signals.sh"

# Completes batchdeck_interpreter, which holds the arguments of the script's shebang line, by the scheduler's rules.
batchdeck_choose_interpreter() {
    local bd_name bd_value
    local -A bd_config=()
    [ ! -r "$SGE_JOB_SPOOL_DIR/config" ] || while IFS='=' read -r bd_name bd_value; do
        bd_config[${bd_name:-none}]=$bd_value
    done <"$SGE_JOB_SPOOL_DIR/config"
    bd_value=${bd_config[shell_path]}
    if [ -n "$bd_value" ] && [[ ${bd_config[shell_start_mode]} != unix_behavior || ${#batchdeck_interpreter[@]} = 0 ]]; then
        batchdeck_interpreter=("$bd_value")
        [[ $bd_value = *csh || ${bd_config[use_login_shell]} = 0 || ,${bd_config[login_shells]}, != *,${bd_value##*/},* ]] ||
            batchdeck_interpreter+=(-l)
    elif [ ${#batchdeck_interpreter[@]} = 0 ]; then
        batchdeck_interpreter=(/bin/bash)
        [ -z "$PBS_JOBID" ] || batchdeck_interpreter=("${SHELL:-/bin/bash}")
    fi
}

write_record() { printf '%(%s)T %s\n' -1 "$*" >>"$bd_control_directory/record"; }

# Called when the scheduler stops the job, since this shell may be killed before it can record the exit.
record_stop() {
    [ -z "$bd_is_stopped" ] || return 0
    bd_is_stopped=1
    if [ -z "$bd_task_count" ]; then
        write_record signal
    elif [ -n "$bd_is_task_running" ]; then
        bd_is_task_running=
        batchdeck_record_task_end 143 "$bd_attempt_count" signal
    fi
}

# Succeeds if this is a different job, submitted with the batch script that a job retrieved from the scheduler.
is_resubmitted_copy() {
    local bd_receipt bd_array_job_id=${SLURM_ARRAY_JOB_ID:-$bd_job_id}
    read -rd '' bd_receipt 2>/dev/null <"$bd_control_directory/receipt"
    [[ $bd_receipt = 0$'\n'*'end of receipt' && $bd_receipt != *"${bd_array_job_id%%[!0-9]*}"* && $bd_receipt != *"${bd_job_id%%[!0-9]*}"* ]]
}

# batchdeck_begin_script JOB_ID [TASK_COUNT ELEMENT ELEMENT_COUNT|indices]
batchdeck_begin_script() {
    local bd_poll_count PATH=$PATH:/usr/bin:/bin
    bd_job_id=$1 bd_task_count=$2 bd_element=$3 bd_element_count=$4
    # submit_user_script.sh may still be running.
    for bd_poll_count in {1..20}; do if [ -L "$bd_control_directory/origin" ]; then break; else sleep 0.05; fi; done
    ! is_resubmitted_copy || bd_is_copy=1
    [ -z "$bd_is_copy" ] || return 0
    bd_job_directory=$(cd "$BATCHDECK_FOLDER" && pwd -P)
    [[ ! -s $bd_control_directory/record && ! -f $bd_control_directory/elements/$bd_element ]] || bd_is_restart=1
    find_logs
    if [ -z "$bd_task_count" ]; then
        unpublish_logs
        open_logs "$bd_control_directory/stdout.log" "$bd_control_directory/stderr.log"
        write_record start "$bd_job_id" "$HOSTNAME"
    else
        . "$bd_control_directory/tasks.sh"
        bd_journal_copy=$bd_control_directory/elements/$bd_element
        [ "$bd_element_count" != indices ] || batchdeck_has_indices=1
    fi
    trap 'bd_setup_status=$?; [ -n "$bd_is_set_up" ] || run_job' EXIT
}

list_script_tasks() {
    [ -n "$batchdeck_has_indices" ] || { batchdeck_list_tasks; return; }
    LC_ALL=C awk -F '\037' -v element="$bd_element" -v todo="$bd_control_directory/todo" '
        BEGIN { while ((getline <todo) > 0) { is_partial = 1; is_selected[$1] } }
        NR > 1 && $1 + 0 == element + 0 { if (!is_partial || (NR - 1) in is_selected) print (NR - 1) FS $0; exit }' "$bd_control_directory/inputs"
}

# Runs the script until it succeeds, has no retry left, or is stopped. Sets bd_status, bd_attempt_count and bd_cause.
run_attempts() {
    batchdeck_build_command
    for ((bd_attempt_count = 1; ; bd_attempt_count++)); do
        SECONDS=0 bd_cause='exit'
        run_child "${batchdeck_command[@]}"
        [[ $batchdeck_timeout = 0 || $SECONDS -lt $batchdeck_timeout || ! $bd_status =~ ^(124|137)$ ]] || bd_cause=timeout
        [ -n "$bd_task_count" ] || [ $bd_cause != timeout ] || write_record timeout "$batchdeck_timeout"
        [ "$bd_status" != 0 ] && [ -z "$bd_is_stopped" ] && [ $bd_attempt_count -le "$batchdeck_retries" ] || return 0
        [ -n "$bd_task_count" ] || write_record retry "$bd_status" "$(get_log_size 1)"
    done
}

run_script_tasks() {
    local bd_state bd_line bd_is_packed='' bd_failure_status=0
    IFS=$'\037' read -ra bd_header <"$bd_control_directory/inputs"
    mapfile -t bd_lines < <(list_script_tasks)
    [ ${#bd_lines[@]} -le 1 ] || bd_is_packed=1
    # The script does not expect an array that Batchdeck has made, so its tasks may share one log.
    if [ -n "$bd_is_set_up" ] && [ -z "$batchdeck_has_indices" ]; then
        if [ -n "$bd_is_packed" ] || [ -z "${bd_log_paths[1]}" ] || is_shared "${bd_log_paths[1]}"; then bd_has_separate_logs=1; fi
    fi
    for bd_line in "${bd_lines[@]}"; do
        [ -z "$bd_is_stopped" ] || break
        IFS=$'\037' read -ra batchdeck_fields <<<"$bd_line"
        batchdeck_select_task
        bd_state=
        [ ! -f "$bd_journal_copy" ] || read -r _ _ _ _ bd_state _ < <(grep -a "^[^ ]* $bd_task_number 1 " "$bd_journal_copy" | tail -n 1)
        # After a requeue, an element with several tasks continues where it stopped.
        [ "$bd_is_packed$bd_state" != 1finished ] || continue
        open_logs "$bd_output_directory/$BATCHDECK_TASK.out" "$bd_output_directory/$BATCHDECK_TASK.err"
        if [ -z "$bd_is_set_up" ]; then
            close_logs
            batchdeck_write_journal "${bd_state:-queued}" failed 0 "$bd_setup_status" 0 setup
            continue
        fi
        batchdeck_apply_input
        batchdeck_record_task_start "${bd_state:-queued}"
        bd_is_task_running=1
        run_attempts
        close_logs
        [ -z "$bd_is_task_running" ] || { bd_is_task_running= && batchdeck_record_task_end "$bd_status" "$bd_attempt_count" "$bd_cause"; }
        [ "$bd_status" = 0 ] || bd_failure_status=$bd_status
    done
    bd_status=$bd_failure_status
}

# Also called after a failed set-up, to record the failure.
run_job() {
    local bd_script_path=$PATH PATH=$PATH:/usr/bin:/bin
    if [ -n "$bd_task_count" ]; then
        run_script_tasks
        return
    fi
    bd_status=$bd_setup_status
    if [ -n "$bd_is_set_up" ]; then
        write_record run "$(get_log_size 1)"
        run_attempts
    fi
    close_logs
    publish_logs 2>/dev/null
    write_record exit "$bd_status"
}

batchdeck_run_script() {
    set +aeux
    bd_is_set_up=1
    [ -z "$bd_is_copy" ] || { batchdeck_build_command && exec "${batchdeck_command[@]}"; }
    start_signal_forwarding
    run_job
    exit_like_child
}
