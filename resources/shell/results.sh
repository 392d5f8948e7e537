# shellcheck shell=bash disable=SC2154,SC2086
# results pack|list job CONTROL_DIRECTORY FETCH_ID, or results pack|list work WORKING_DIRECTORY: prints a job's
# results as concatenated archives, or as entries. In its working directory, and behind symbolic links that lead
# outside, they are the files that changed in one of the $INTERVALS, which are FROM:TO separated by spaces.
action=$1 location=$2 status=0
is_written=-false is_modified=-false
for interval in $INTERVALS; do
    # A file that was moved here keeps its mtime, and a later chmod changes only its ctime.
    for time in c m; do is_written+=" -o -newer${time}t @${interval%:*} ! -newer${time}t @${interval#*:}"; done
    is_modified+=" -o -newermt @${interval%:*}"
done
is_written="( $is_written ) ( -uid $UID -o -writable )"

# find_files ROOT EXPRESSION...: skips Batchdeck's directories, and unreadable ones that the job did not write.
# The action "list" is only for display, so it has a timeout.
find_files() {
    local timeout_command=() same_device=(-xdev)
    [ "$action" != list ] || timeout_command=(timeout 5)
    [ "$1" != ./ ] || same_device=()
    "${timeout_command[@]}" find "$1" -regextype posix-extended -ignore_readdir_race "${same_device[@]}" -mindepth 1 -type d \
        \( -regex '.*/(\.batchdeck|\.direct|\.runner|\.sending-.{12}|__pycache__)' -o -samefile . -o \
        -regex '.*/job[0-9]+-[a-z][a-z0-9]{11}' -perm -700 ! -perm /077 -o \
        ! \( -readable -executable \) ! \( $is_written \) \) -prune -o "${@:2}"
    [ $? != 124 ] || echo "search: time limit" >&2
}

# is_outside LINK: succeeds if LINK resolves outside the directories already searched. Sets target.
is_outside() {
    local root
    target=$(readlink -f "$1") || return
    for root in "${searched_roots[@]}"; do [[ $target/ != "$root"/* ]] || return; done
}

# Sets linked_directories and linked_files to the links that lead outside; the latter only if written.
find_links() {
    local index link roots=(./) files=()
    searched_roots=("$(pwd -P)") linked_files=()
    for ((index = 0; index < ${#roots[@]}; index++)); do
        while IFS= read -rd '' link; do
            if [ -f "$link" ]; then
                files+=("$link")
            elif [ -d "$link" ] && [ -r "$link" ] && is_outside "$link"; then
                roots+=("$link/") searched_roots+=("$target")
            fi
        done < <(find_files "${roots[index]}" -type l \( -lname '/*' -o -lname '*..*' \) -print0 2>/dev/null)
    done
    linked_directories=("${roots[@]:1}") searched_roots=("${searched_roots[0]}")
    # shellcheck disable=SC2016
    [ ${#files[@]} = 0 ] || while IFS= read -rd '' link; do
        ! is_outside "$link" || linked_files+=("${link#./}")
    done < <(printf '%s\0' "${files[@]}" | xargs -0 sh -c 'find -L "$@" -maxdepth 0 $0 -print0' "$is_written")
}

# list_written ROOT...: a directory has an entry only if it is empty or private, since its files imply it. One
# whose ctime changed but whose mtime did not was moved here, so all its contents are listed.
list_written() {
    local root
    for root; do
        find_files "$root" \( $is_written \) \( -type d ! \( $is_modified \) -prune -exec find {} \
            -type d -printf '0 0 %p/\0' -o \( -type f -o -type l \) -printf '%T@ %s %p\0' \; -o \
            \( -type f -o -type l \) -printf '%T@ %s %p\0' -o \
            -type d \( -empty -o ! -perm -o=rx \) -printf '0 0 %p/\0' \) | sed -z 's| \./| |'
    done
}

# Reports on standard error the files that were modified after the job, with the time of their creation, or 0.
# The job may have written them too, so the desktop must not omit them silently.
report_later_files() {
    find_files ./ -type f -newermt "@${INTERVALS##*:}" \( -uid $UID -o -writable \) -print0 2>/dev/null |
        xargs -0r stat -c 'later: %W %n' 2>/dev/null | head -n 10000 >&2
}

# A link's target is listed before the link, which it replaces on the desktop.
list_all() {
    list_written "${linked_directories[@]}"
    if [ "$location" = work ]; then
        list_written ./
    elif [ "$action" = list ]; then
        list_results
    else
        # mark_fetched.sh renames this list. A full disk must not prevent the fetch.
        [ -d .batchdeck ] || mkdir .batchdeck 2>/dev/null
        list_results | { tee ".batchdeck/fetching.$1" 2>/dev/null || true; }
    fi
}

if [ "$location" = job ]; then enter_job_directory "$3"; else cd "$3" >/dev/null 2>&1; fi ||
    { echo "cd: ${3%/.batchdeck}: the directory does not exist or cannot be entered" >&2 && exit 2; }
if [ "$action" = list ]; then
    find_links
    list_all | sed -z '/^[^ ]* [^ ]* task-output\//d' | head -c 1000000
    exit 0
fi
# Heartbeat: the desktop would treat a long search without output as a lost connection.
while sleep 10; do echo; done >&2 &
heartbeat_pid=$!
trap 'kill $heartbeat_pid' EXIT
find_links
[ ${#linked_files[@]} = 0 ] || printf '%s\0' "${linked_files[@]}" | write_archive --dereference || [ $? = 1 ] || status=2
list_all "$4" | extract_names | write_archive || [ $? = 1 ] || status=2
[ "$location" = job ] || report_later_files
exit $status
