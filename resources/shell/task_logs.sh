# shellcheck shell=sh
# task_logs DIRECTORY out|err FIRST: prints the logs of a job's tasks or ranks in order, from number FIRST on.
cd "$1/task-output" >/dev/null 2>&1 || exit 0
# The tasks of a job script may link to one shared log, which is printed once.
find -L . -name "*.$2" -type f ! -empty -printf '%f %D:%i\n' | sort -n |
    awk -v first="$3" '!is_seen[$2]++ && $1 + 0 >= first { print $1 }' | xargs -r cat
