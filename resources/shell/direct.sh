# shellcheck shell=bash
# The direct scheduler: direct ACTION STORAGE LIMIT [ARGUMENT...]
#
# The queue is a directory with a file per job, which moves from waiting/ to running/ to ended/ under
# a lock and holds lines of "KEY VALUE". There is no daemon: each running job has a supervisor, and
# the last lock holder starts the jobs that now fit. An array has a file for each element.
# A file is named by its KEY: ten digits of id and three of element. Those in waiting/ and held/ are
# named POSITION.KEY, so that they sort in start order.
# The key "folder" is the job's control directory, which has the copy of this script that supervises it.
action=$1 storage=$2 limit=$3
shift 3
shopt -s nullglob
# One queue per host: hosts may share a home directory, but not their processes.
queue=$storage/.direct/$HOSTNAME
read -r boot </proc/sys/kernel/random/boot_id
declare -A entry

print_timestamp() { printf '%s %(%s)T\n' "$1" -1; }

load_entry() {
    local key value
    entry=()
    while read -r key value; do entry[${key:-none}]=$value; done <"$1"
    entry[directory]=${entry[folder]%/.batchdeck}
}

# Sets state, group, session, start_time and ticks (CPU time, including exited children) for PID $1.
# The process name, in parentheses, may contain any character.
read_process_stat() {
    local line
    { read -r -d '' line <"/proc/$1/stat"; } 2>/dev/null
    # shellcheck disable=SC2086
    set -- ${line##*) }
    state=$1 group=$3 session=$4 start_time=${20} ticks=$((${12:-0} + ${13:-0} + ${14:-0} + ${15:-0}))
    [ -n "$state" ] && [ "$state" != Z ]
}

# Finds the loaded job's processes: those in its supervisor's session, since MPI ranks and shells
# create their own process groups, and those that left the session but have its BATCHDECK_DIRECT_MARK.
find_processes() {
    local path
    processes=()
    # shellcheck disable=SC2013
    for path in $(grep -lszxF "BATCHDECK_DIRECT_MARK=${entry[directory]##*/}.${entry[element]}" /proc/[0-9]*/environ); do
        path=${path%/environ}
        processes+=("${path#/proc/}")
    done
    # Reading each process's state in bash would take longer than a short job.
    # shellcheck disable=SC2013
    [ "${entry[pid]}" != $$ ] || for path in $(grep -lsE "\) . [0-9]+ [0-9]+ $$ " /proc/[0-9]*/stat); do
        path=${path%/stat}
        read_process_stat "${path#/proc/}" && [ "$session" = $$ ] && [ "$group" != $$ ] && processes+=("${path#/proc/}")
    done
    [ ${#processes[@]} != 0 ]
}

# Sends SIGTERM to the job's processes, then SIGKILL after five seconds, for up to five more seconds.
terminate_processes() {
    local iteration
    for ((iteration = 0; iteration < 100; iteration++)); do
        find_processes || break
        if [ $iteration = 0 ]; then
            # Suspend them first, so that none sees another exit before it has received SIGTERM itself.
            kill -STOP "${processes[@]}"
            # shellcheck disable=SC2046
            kill -TERM $(printf '%s\n' "${processes[@]}" | sort -un)
            kill -CONT "${processes[@]}"
        elif [ $iteration -ge 50 ]; then
            kill -KILL "${processes[@]}"
        fi
        sleep 0.1
    done 2>/dev/null
}

# finalize_job FILE STATE [EXIT_CODE]: moves the entry to ended/.
finalize_job() {
    { print_timestamp ended && echo "state $2${3:+$'\n'exit $3}"; } >>"$1"
    rm -f "environment/${1: -13}"
    mv "$1" "ended/${1: -13}"
}

# Succeeds if the dependencies of the loaded FILE are satisfied. Finalizes the job if they never can be.
check_dependencies() {
    local file=$1 id
    [ -n "${entry[after]}${entry[any]}" ] || return 0
    for id in ${entry[after]} ${entry[any]}; do
        printf -v id %010d "$id"
        set -- {waiting,held}/*."$id"??? running/"$id"???
        [ $# = 0 ] || return
    done
    for id in ${entry[after]}; do
        printf -v id %010d "$id"
        ! grep -Lx 'exit 0' ended/"$id"??? </dev/null | grep -q . || { finalize_job "$file" forsaken && return 1; }
    done
    printf '%s\n' after any >>"$file"
}

schedule_jobs() {
    local file used_workers=0
    for file in running/*; do
        load_entry "$file"
        if is_supervised; then
            used_workers=$((used_workers + entry[workers]))
        else
            terminate_processes
            finalize_job "$file" interrupted
        fi
    done
    for file in waiting/*; do
        load_entry "$file"
        [ -f "${entry[folder]}/direct.sh" ] || { finalize_job "$file" interrupted; continue; }
        check_dependencies "$file" || continue
        [ $((used_workers + entry[workers])) -le "${entry[limit]}" ] || break
        used_workers=$((used_workers + entry[workers]))
        mv "$file" "running/${file: -13}" || break
        # The supervisor inherits the lock, and releases it after recording its PID.
        env -i PATH="$PATH" HOSTNAME="$HOSTNAME" setsid -f "$BASH" "${entry[folder]}/direct.sh" \
            supervise "$storage" "${entry[limit]}" "${file: -13}" </dev/null >/dev/null 2>&1
    done
}

lock_queue() {
    [ -d "$queue/environment" ] || (umask 077 && mkdir -p "$queue"/{waiting,running,ended,held,environment}) || exit
    cd "$queue" && exec 8>>lock && flock 8 || exit
}

# Sets first and last to the lowest and highest queue positions.
find_queue_bounds() {
    local file
    first=5000000000 last=5000000000
    for file in waiting/* held/*; do
        file=${file#*/} file=${file%.*}
        first=$((file < first ? file : first)) last=$((file > last ? file : last))
    done
}

# submit CPUS SECONDS NAME ELEMENTS waiting|held AFTER AFTER_ANY
submit() {
    local control_directory=$PWD/.batchdeck id=0 key element environment
    if [ "$1" -gt "$limit" ]; then
        echo "it requests $1 CPUs, and $HOSTNAME has $limit workers. Request fewer, or raise scheduler.max_workers."
        exit 1
    fi
    type setsid flock >/dev/null || exit
    # Another job's supervisor may start this job, so save its environment and a copy of this script.
    environment=$(export -p && declare -fx && echo "umask $(umask)")
    printf '%s' "$BASH_EXECUTION_STRING" >"$control_directory/direct.sh" || exit
    lock_queue
    [ ! -f last ] || read -r id <last
    find_queue_bounds
    echo $((++id)) >last.new && mv last.new last || exit
    # An array's elements share its tasks, so more than can run at once would be of no use.
    for ((element = 0; element == 0 || (element < $4 && element < limit / $1 && element < 1000); element++)); do
        printf -v key %010d%03d $id $element
        printf '%s\n' "$environment" >"environment/$key" &&
            { printf '%s\n' "job $id" "element $element" "elements $4" "folder $control_directory" "name $3" "workers $1" "seconds $2" \
                "limit $limit" "after $6" "any $7" && print_timestamp submitted; } >entry.new &&
            mv entry.new "$5/$((last + 1)).$key" || { [ $element != 0 ] && break; } || exit
    done
    echo "accepted $id"
    schedule_jobs
    [ $((id % 100)) != 0 ] || find ended -type f -mtime +90 -delete
}

stop_job() {
    [ "$outcome" = exited ] || return
    outcome=$1
    echo "state stopping" >>"$file"
    terminate_processes
}

supervise() {
    local file=running/$1 outcome=exited job_pid timer_pid status
    cd "$queue" && read_process_stat $$ || exit
    { printf '%s\n' "pid $$" "boot $boot" "born $start_time" && print_timestamp started; } >>"$file" || exit
    load_entry "$file"
    # Job control gives the job and the timer process groups of their own, and leaves SIGINT alone.
    set -m
    (
        cd "${entry[directory]}" && exec >>scheduler.log 2>&1 || exit
        # shellcheck disable=SC2016
        exec env -i "$BASH" -c '. "$3" 2>/dev/null; rm -f "$3"
            export BATCHDECK_DIRECT_ID=$1 BATCHDECK_DIRECT_MARK=$2; exec "$BASH" -l "$4/job.sh"' \
            direct "${entry[job]}" "${entry[directory]##*/}.${entry[element]}" "$queue/environment/$1" "${entry[folder]}"
    ) 8>&- &
    job_pid=$!
    trap 'stop_job cancelled' USR1
    trap 'stop_job timeout' ALRM
    trap 'stop_job interrupted' TERM HUP
    if [ "${entry[seconds]}" != 0 ]; then
        { sleep "${entry[seconds]}" && kill -ALRM $$; } 8>&- &
        timer_pid=$!
    fi
    set +m
    exec 8>&-

    wait $job_pid
    status=$?
    trap : USR1 ALRM TERM HUP
    [ "$outcome" != exited ] || { read_process_stat $$ && echo "ticks $ticks" >>"$file"; }
    [ -z "$timer_pid" ] || kill -KILL -- "-$timer_pid"
    terminate_processes
    [ "$outcome" = exited ] || status=
    [ -d "$queue" ] || return
    lock_queue
    finalize_job "$file" "$outcome" "$status"
    # Clients that wait on this host watch the receipt file.
    true >>"${entry[folder]}/receipt"
    schedule_jobs
}

is_supervised() {
    [ "${entry[boot]}" = "$boot" ] && read_process_stat "${entry[pid]:-0}" && [ "$start_time" = "${entry[born]}" ]
}

# apply_action ID...: cancel, hold, release, promote or demote. Jobs that move together keep their order.
apply_action() {
    local id file
    local -A is_selected
    lock_queue
    find_queue_bounds
    first=$((first - 1000 * $# - 1))
    for id; do
        printf -v id %010d "$id"
        is_selected[$id]=1
        [ "$action" != cancel ] || for file in running/"$id"???; do
            load_entry "$file" && is_supervised && kill -USR1 "${entry[pid]}"
        done
    done
    for file in waiting/* held/*; do
        [ -z "${is_selected[${file: -13:10}]}" ] || case $action/$file in
        cancel/*) load_entry "$file" && finalize_job "$file" cancelled ;;
        hold/waiting/*) mv "$file" held/ ;;
        release/held/*) mv "$file" waiting/ ;;
        promote/waiting/*) mv "$file" "waiting/$((++first)).${file: -13}" ;;
        demote/waiting/*) mv "$file" "waiting/$((++last)).${file: -13}" ;;
        esac
    done
    schedule_jobs
}

# Prints the CPU time and peak memory of a running job's processes, with the current time as its end time.
print_usage() {
    local pid total_ticks=0 peak=0 key value
    find_processes
    for pid in "${processes[@]}"; do
        read_process_stat "$pid" || continue
        total_ticks=$((total_ticks + ticks))
        while read -r key value _; do [ "$key" != VmHWM: ] || peak=$((peak + value)); done <"/proc/$pid/status"
    done 2>/dev/null
    printf '%s\n' "ticks $total_ticks" "peak $peak" && print_timestamp ended
}

# print_entries STATE FILE...: an entry's own state line, if it has one, replaces the given state.
print_entries() {
    local state=$1 file lines
    shift
    for file; do
        [ -f "$file" ] && mapfile -t lines <"$file" && printf '%s\n' "${lines[0]}" "state $state" "${lines[@]:1}"
    done
}

if [ "$limit" = 0 ]; then
    limit=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
    limit=$((limit < 4 ? 4 : limit))
fi
case $action in
submit | supervise)
    "$action" "$@"
    exit 0
    ;;
esac

printf '%s\n' "limit $limit" "user $USER" "host $HOSTNAME"
if [ "$action" = facts ]; then
    read -r _ memory _ </proc/meminfo
    printf '%s\n' "memory $memory" "submitter $(command -v sbatch qsub bsub condor_submit | head -n 1)"
fi
[ ! -d "$queue" ] || case $action in
facts) print_entries running "$queue"/running/* ;;
list)
    lock_queue
    schedule_jobs
    print_entries running running/*
    print_entries waiting waiting/*
    print_entries held held/*
    ;;
history)
    for id; do
        printf -v id %010d "$id"
        print_entries "" "$queue/ended/$id"???
    done
    ;;
recent)
    cd "$queue" || exit
    # shellcheck disable=SC2046
    print_entries "" $(find ended -type f -mmin "-$1")
    ;;
usage)
    printf -v id %010d "$1"
    print_entries "" "$queue/ended/$id"???
    for file in "$queue/running/$id"???; do print_entries "" "$file" && load_entry "$file" && print_usage; done
    ;;
*) apply_action "$@" ;;
esac
echo end
