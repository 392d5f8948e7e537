# shellcheck shell=bash
# after [CONTROL_DIRECTORY TASK_COUNT]...: succeeds if all those jobs succeeded, according to the journal, or to the
# record if TASK_COUNT is 0.

# has_all_finished TASK_COUNT: reads journal lines from standard input.
has_all_finished() {
    awk -v total="$1" '$4 == "finished" { finished_count -= $3 } $5 == "finished" { finished_count += $3 } END { exit finished_count < total }'
}

while [ $# -ge 2 ]; do
    bd_control_directory=${1%/.batchdeck}/.batchdeck
    if [ "$2" != 0 ]; then
        # The journal may have lost a line, so fall back to the elements' copies plus the lines that only the desktop writes.
        has_all_finished "$2" <"$bd_control_directory/journal" ||
            { awk '$4 $5 == "queuedfinished" || $4 $5 == "finishedfailed"' "$bd_control_directory/journal" && grep -rah '' "$bd_control_directory/elements"; } 2>/dev/null |
            has_all_finished "$2"
    else
        awk '$2 == "start" { has_run = is_stopped = has_succeeded = 0 } $2 == "run" { has_run = 1 } $2 == "signal" { is_stopped = 1 }
            $2 == "exit" { has_succeeded = $3 == 0 } END { exit !(has_run && has_succeeded && !is_stopped) }' "$1/record"
    fi || exit
    shift 2
done
