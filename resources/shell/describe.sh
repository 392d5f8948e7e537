# shellcheck shell=sh disable=SC3013
# describe STORAGE... -- DIRECTORY...: for each job directory that is in one of the storages, prints the
# directory, its description and its script, each ended by a zero byte.
is_in_storage() {
    for storage; do
        [ "$storage" != -- ] || return 1
        [ ! "${directory%/*}" -ef "$storage" ] || return 0
    done
}

for directory; do
    control_directory=$directory/.batchdeck
    [ -f "$control_directory/job.json" ] || control_directory=$directory
    if [ ! -f "$control_directory/job.json" ] || [ -L "$directory" ] || ! is_in_storage "$@"; then continue; fi
    printf '%s\0' "$directory"
    head -c 1048576 "$control_directory/job.json" | tr -d '\0'
    printf '\0'
    head -c 1048576 "$control_directory/job.sh" | tr -d '\0'
    printf '\0'
done
exit 0
