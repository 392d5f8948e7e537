# shellcheck shell=bash disable=SC2154,SC2317
# measure CONTROL_DIRECTORY...: prints each job's token, its size in KiB, and 1 if it may have results that were
# not fetched, or else 0. A directory that no longer exists has no line.
list_fetched() {
    print_if_exists .batchdeck/fetched
    # In format 1, .fetched also lists files that arrived under another name, if theirs was not UTF-8.
    [ "$format" != 1 ] || print_if_exists .fetched | sed '/[^ -~]/d' | tr '\n' '\0'
}

for control_directory; do
    if ! enter_job_directory "$control_directory"; then
        case $(ls -d "$directory" 2>&1) in *"No such file"*) ;; *) echo "${directory##*-} 0 1" ;; esac
        continue
    fi
    # If listing fails, assume that there are unfetched results.
    unfetched_size=$(list_results | subtract_entries list_fetched | sed -z '/\/$/d' | wc -c) || unfetched_size=1
    size=$(du -skx . | cut -f 1)
    echo "${directory##*-} ${size:-0} $((unfetched_size > 0))"
done
exit 0
