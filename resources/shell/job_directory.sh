# shellcheck shell=bash
# Functions that list a job's directory, for stage.sh and results.sh. An entry is "TIME SIZE NAME", ended by
# a zero byte; that of a directory is "0 0 NAME/".
export LC_ALL=C
set -o pipefail

# enter_job_directory CONTROL_DIRECTORY: sets directory and format.
enter_job_directory() {
    directory=${1%/.batchdeck} format=2
    [ "$directory" != "$1" ] || format=1
    cd "$directory" >/dev/null 2>&1 || return
}

# subtract_entries COMMAND...: prints those of the unique entries on standard input that the command does not print.
subtract_entries() { { cat && "$@" && "$@"; } | sort -z | uniq -zu; }
# intersect_entries COMMAND...: prints the entries on standard input that COMMAND also prints.
intersect_entries() { { cat && "$@"; } | sort -z | uniq -zd; }
extract_names() { sed -z 's/^[^ ]* [^ ]* //'; }
print_if_exists() { [ ! -f "$1" ] || cat "$1"; }

# write_archive [TAR_OPTION...]: packs the names on standard input.
write_archive() {
    sed -z 's|^|./|' | tar -cf - --format=gnu --hard-dereference --no-recursion --null --no-unquote "$@" -T -
}

# list_entries [REFERENCE]: all but the control files and empty logs. TIME is the modification time, or the status
# change time if that is later than the file REFERENCE, to detect a write that restores the mtime.
list_entries() {
    local name is_changed=(-false) exclusions=(-path ./.batchdeck -o -path ./scheduler.log -o -path "./${directory##*/}")
    [ ! -f "$1" ] || is_changed=(-cnewer "$1")
    for name in stdout.log stderr.log task-output 'task-output/*.out' 'task-output/*.err'; do
        exclusions+=(-o -path "./$name" -empty)
    done
    if [ "$format" = 1 ]; then
        for name in job.sh record direct.sh .inputs .fetching .fetched; do exclusions+=(-o -path "./$name"); done
        # In format 1, a job may have replaced these two with results.
        ! grep -qsF "\"${directory##*-}\"" job.json || exclusions+=(-o -path ./job.json)
        ! grep -qsx 'end of receipt' receipt || exclusions+=(-o -path ./receipt)
    fi
    find . -ignore_readdir_race -mindepth 1 \( "${exclusions[@]}" \) -prune -o -type d -printf '0 0 %P/\0' -o \
        \( -type f -o -type l \) \( "${is_changed[@]}" -printf '%C@ %s %P\0' -o -printf '%T@ %s %P\0' \)
}

# The entries of the attached files, as they were when the job was submitted.
list_attached() {
    if [ "$format" = 1 ]; then print_if_exists .inputs | tr '\n' '\0'; else print_if_exists .batchdeck/attached; fi
}

# The job's logs, and all that it has created or changed in its directory.
list_results() { list_entries .batchdeck/job.json | subtract_entries list_attached; }
