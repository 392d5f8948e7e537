# shellcheck shell=sh
# submit_user_script SUBMIT_DIRECTORY SCRIPT_DIRECTORY FILE_NAME NEW_DIRECTORIES COMMAND...: for submit.sh, in the
# job's directory. COMMAND submits .batchdeck/origin/FILE_NAME, which is then job.sh. Afterwards, origin is a link
# to SCRIPT_DIRECTORY, so a script that asks the scheduler for its own path finds itself and the files beside it.
submit_user_script() {
    bd_origin=$PWD/.batchdeck/origin bd_script_directory=$2
    mkdir "$bd_origin" && cp .batchdeck/job.sh "$bd_origin/$3" || return
    [ -z "$4" ] || printf '%s\n' "$4" | xargs -d '\n' mkdir -p -- || return
    cd "$1" >/dev/null 2>&1 || { echo "The working directory $1 does not exist, or cannot be entered" && return 1; }
    shift 4
    "$@"
    bd_status=$?
    rm -r "$bd_origin" && ln -s "$bd_script_directory" "$bd_origin"
    return $bd_status
}
