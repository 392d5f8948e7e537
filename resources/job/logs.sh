# shellcheck shell=bash
# logs OUTPUT ERRORS append|truncate NAME COMMAND...: runs a job script written for another scheduler, and
# copies its logs as they grow to the files that its directives name. Without ERRORS, both streams go to OUTPUT, as
# with Slurm.
bd_mode=$3 bd_name=$4
bd_job_logs=("$BATCHDECK_FOLDER/stdout.log" "$BATCHDECK_FOLDER/stderr.log")
bd_log_prefix=$BATCHDECK_FOLDER/task-output/$BATCHDECK_TASK
[ ! -e "$bd_log_prefix.out" ] || bd_job_logs=("$bd_log_prefix.out" "$bd_log_prefix.err")

# Sets bd_path to the pattern $1 with its % placeholders expanded.
expand_log_pattern() {
    local remaining=$1 value id=${BATCHDECK_DIRECT_ID:-${SLURM_JOB_ID:-${PBS_JOBID:-${LSB_JOBID:-${JOB_ID:-${BATCHDECK_JOB#job}}}}}}
    id=${id%%[!0-9]*}
    bd_path=
    while [[ $remaining =~ ^([^%]*)%([0-9]{0,2})(.)(.*)$ ]]; do
        case ${BASH_REMATCH[3]} in
        j | J) value=$id ;;
        A) value=${SLURM_ARRAY_JOB_ID:-$id} ;;
        a) value=${SLURM_ARRAY_TASK_ID:-4294967294} ;;
        n | t) value=0 ;;
        x) value=$bd_name ;;
        u) value=$USER ;;
        N) value=${SLURMD_NODENAME:-$HOSTNAME} ;;
        s) value='batch' ;;
        *) value=${BASH_REMATCH[3]} ;;
        esac
        case ${BASH_REMATCH[3]} in [jJAant]) printf -v value "%0${BASH_REMATCH[2]}d" "$value" ;; esac
        bd_path+=${BASH_REMATCH[1]}$value remaining=${BASH_REMATCH[4]}
    done
    bd_path+=$remaining
    [[ $bd_path = /* ]] || bd_path=$PWD/$bd_path
}

# prepare_log PATTERN: creates the file, and truncates it unless the mode is append or other tasks may share it.
prepare_log() {
    expand_log_pattern "$1"
    mkdir -p "${bd_path%/*}/" && true >>"$bd_path" || exit
    [[ $bd_path -ef ${bd_job_logs[0]} || $bd_path -ef ${bd_job_logs[1]} ]] && bd_path=/dev/null
    [[ $bd_mode = append || -e $bd_log_prefix.out && ! $1 =~ %[0-9]*a ]] || true >"$bd_path"
}

# start_log_copy JOB_LOG DESTINATION
start_log_copy() { (trap '' TERM && exec tail -c +1 -f -s 0.1 "--pid=$bd_child_pid" "$1" >>"$2") & }

bd_stdout_path=/dev/null
[ -z "$1" ] || { prepare_log "$1" && bd_stdout_path=$bd_path; }
bd_stderr_path=/dev/null
[ -z "$2" ] || [ "$2" = "$1" ] || { prepare_log "$2" && bd_stderr_path=$bd_path; }
[[ -n $2 && $2 != "$1" ]] || exec 2>&1
(exec -- "${@:5}") <&0 &
bd_child_pid=$!
trap '' TERM
start_log_copy "${bd_job_logs[0]}" "$bd_stdout_path"
start_log_copy "${bd_job_logs[1]}" "$bd_stderr_path"
wait $bd_child_pid
bd_status=$?
wait
exit $bd_status
