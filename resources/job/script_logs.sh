# shellcheck shell=bash disable=SC2034,SC2154
# For script.sh: exposes the logs that the scheduler has opened in the job directory. While the script runs, the
# job's log is a symbolic link to the scheduler's. It is a growing copy if the scheduler spools its log on the node,
# or appends to one that has earlier output.

# Sets bd_log_paths and bd_log_offsets, by file descriptor. Descriptor 2 has no entry if it shares the file of 1.
find_logs() {
    local bd_descriptor bd_path bd_offset_file
    for bd_descriptor in 1 2; do
        bd_path=$(readlink "/proc/$$/fd/$bd_descriptor")
        [[ -f $bd_path && ! $bd_path -ef ${bd_log_paths[1]} ]] || continue
        bd_log_paths[bd_descriptor]=$bd_path bd_log_offsets[bd_descriptor]=0
        [ -s "$bd_path" ] || continue
        # After a requeue, the job's output still starts where its first attempt did.
        bd_offset_file=$bd_control_directory/offset.${bd_element:-1}.$bd_descriptor
        [ -n "$bd_is_restart" ] || wc -c <"$bd_path" >"$bd_offset_file"
        [ ! -f "$bd_offset_file" ] || read -r "bd_log_offsets[bd_descriptor]" <"$bd_offset_file"
    done
}

# get_log_size DESCRIPTOR: prints the number of bytes that this job has written to the log.
get_log_size() {
    if [ -n "${bd_log_paths[$1]}" ]; then echo $(($(wc -c <"/proc/$$/fd/$1") - bd_log_offsets[$1])); else echo 0; fi
}

has_number() { [[ $1 =~ (^|[^0-9])0*($2)([^0-9]|$) ]]; }

# is_shared PATH: whether the other elements of the array write to that log too.
is_shared() {
    [ -n "$bd_task_count" ] && [ "$bd_element_count" != 1 ] && ! has_number "${1#"$bd_job_directory"/}" "$bd_element|${SLURM_JOB_ID:-none}"
}

# open_logs OUTPUT ERRORS: the paths in the job's directory. With bd_has_separate_logs, the script writes to those.
open_logs() {
    local bd_descriptor bd_path
    bd_job_logs=('' "$1" "$2") bd_tail_pids=()
    rm -f "$1" "$2"
    [ -z "$bd_has_separate_logs" ] || return 0
    for bd_descriptor in "${!bd_log_paths[@]}"; do
        bd_path=${bd_job_logs[bd_descriptor]}
        if [ -n "$batchdeck_spools_logs" ] || [ "${bd_log_offsets[bd_descriptor]}" != 0 ]; then
            (
                trap '' HUP INT TERM USR1 USR2
                exec tail -c "+$((bd_log_offsets[bd_descriptor] + 1))" -f -s 0.2 --pid=$$ "${bd_log_paths[bd_descriptor]}" 7>&-
            ) >"$bd_path" 2>/dev/null &
            bd_tail_pids+=($!)
            disown
        else
            ln -sfnr "${bd_log_paths[bd_descriptor]}" "$bd_path"
        fi
    done
}

# needs_copy DESCRIPTOR: succeeds if a symbolic link would not preserve this job's or task's output.
needs_copy() {
    local bd_path=${bd_log_paths[$1]}
    [[ -L ${bd_job_logs[$1]} && $bd_path -ef /proc/$$/fd/$1 ]] || return 0
    if is_shared "$bd_path"; then
        [ "$(get_log_size "$1")" -le $((1 << 20)) ]
    else
        [[ $bd_path != "$bd_job_directory"/* ]] && ! has_number "${bd_path##*/}" "${bd_job_id%%[!0-9]*}|${SLURM_ARRAY_JOB_ID:-none}" &&
            [ "$(get_log_size "$1")" -le $((64 << 20)) ]
    fi
}

close_logs() {
    local bd_descriptor bd_copy=$bd_control_directory/log.$HOSTNAME.$$
    if [ -n "$bd_has_separate_logs" ]; then
        cat "${bd_job_logs[1]}"
        cat "${bd_job_logs[2]}" >&2
        return
    fi
    [ ${#bd_tail_pids[@]} = 0 ] || kill -KILL "${bd_tail_pids[@]}" 2>/dev/null
    for bd_descriptor in "${!bd_log_paths[@]}"; do
        needs_copy "$bd_descriptor" || continue
        tail -c "+$((bd_log_offsets[bd_descriptor] + 1))" "/proc/$$/fd/$bd_descriptor" >"$bd_copy" && mv -f "$bd_copy" "${bd_job_logs[bd_descriptor]}"
    done
}

# The logs of a job without tasks are in .batchdeck, since a script in the job's directory may write to stdout.log
# itself. Unless it has, this links them to their documented paths when the job ends.
publish_logs() {
    local bd_name
    for bd_name in stdout.log stderr.log; do
        if [ ! -e "$bd_control_directory/$bd_name" ] || [ -s "$BATCHDECK_FOLDER/$bd_name" ]; then continue; fi
        if [ -L "$bd_control_directory/$bd_name" ]; then ln -sfnr "$bd_control_directory/$bd_name" "$BATCHDECK_FOLDER/$bd_name"; else ln -f "$bd_control_directory/$bd_name" "$BATCHDECK_FOLDER/$bd_name"; fi
    done
}

# Removes the links of publish_logs before a requeued job restarts.
unpublish_logs() {
    local bd_name
    for bd_name in stdout.log stderr.log; do
        [ ! "$bd_control_directory/$bd_name" -ef "$BATCHDECK_FOLDER/$bd_name" ] || [ "$bd_job_directory/$bd_name" = "${bd_log_paths[1]}" ] ||
            [ "$bd_job_directory/$bd_name" = "${bd_log_paths[2]}" ] || rm "$BATCHDECK_FOLDER/$bd_name"
    done
}
