# shellcheck shell=bash disable=SC2154,SC2317
# stage STORAGE TOKEN [EARLIER_CONTROL_DIRECTORY]: unpacks a job's files from standard input, for submit.sh to
# move into the job's directory. A truncated archive leaves nothing. For a rerun, these files in .batchdeck
# select what is copied from the earlier job:
#   restore     manifest entries of attached files that no longer exist on the desktop. If the earlier job
#               changed one, its name is printed and nothing is staged
#   todo        only these tasks run again, so the earlier results are copied. A line has the task's number,
#               and then its array index, if that names its files
#   renames     lines of NUMBER INDEX, if the earlier job named its tasks' logs by number and this one by index
#   unchanged   names of attached files that the earlier job's version replaces, if it changed them
staging_directory=$1/.sending-$2 earlier_control_directory=$3
mkdir -p "$1" && mkdir -m 700 "$staging_directory" && cd "$staging_directory" >/dev/null || exit
trap : HUP PIPE

extract_archive() { tar -xpf - --no-same-owner --warning=no-timestamp "$@"; }

# While tar is not reading, sshd copies its whole buffer for each packet, which doubles the time of a small upload.
extract_upload() {
    if [ "$SENT_BYTES" -lt 8000000 ]; then
        { dd bs=8M count=1 iflag=fullblock 2>/dev/null; cat; } | extract_archive
    else
        extract_archive
    fi
}

run_in_earlier() (enter_job_directory "$earlier_control_directory" && "$@")
copy_from_earlier() { run_in_earlier write_archive | extract_archive --skip-old-files --delay-directory-restore; }
list_restored_names() { sed -z 's/^[^ ]* //' .batchdeck/restore; }
list_intact_names() { list_entries | intersect_entries list_attached | extract_names; }

restore_attachments() {
    [ -f .batchdeck/restore ] || return 0
    run_in_earlier list_intact_names >.batchdeck/names
    list_restored_names | subtract_entries cat .batchdeck/names | grep -za '' && return 1
    list_restored_names | copy_from_earlier
}

rename_task_logs() {
    local number index stream
    [ -f .batchdeck/renames ] && [ -d task-output ] || return 0
    mv task-output .batchdeck/renamed && mkdir task-output || return
    while read -r number index; do
        for stream in out err; do
            [ ! -f ".batchdeck/renamed/$number.$stream" ] || mv ".batchdeck/renamed/$number.$stream" "task-output/$index.$stream" || return
        done
    done <.batchdeck/renames
}

copy_results() {
    [ -f .batchdeck/todo ] || return 0
    # A result that was fetched and is now attached is touched, so that it still counts as a result.
    # Python validates cached bytecode by mtime in whole seconds, and could use it for the edited source.
    run_in_earlier list_results | extract_names |
        sed -z '/^std\(out\|err\)\.log$/d; /\(^\|\/\)__pycache__\//d' >.batchdeck/names &&
        intersect_entries cat .batchdeck/names <.batchdeck/unchanged | xargs -0r rm -f -- &&
        sed -z '/\/$/d' .batchdeck/names | { xargs -0r touch -c -- 2>/dev/null || true; } &&
        copy_from_earlier <.batchdeck/names &&
        find . -type d ! -perm -u=rwx -exec chmod u+rwx {} \; && rename_task_logs || return
    [ ! -d task-output ] || find task-output -maxdepth 1 ! -type d -regex 'task-output/[0-9]+\.[a-z]+' |
        awk -F '[/.\037]' -v last="$LAST_TASK" 'NR == FNR { is_rerun[$NF]; next } $2 in is_rerun || $2 + 0 > last + 0' .batchdeck/todo - | xargs rm -f
}

# The archive ends with the manifest.
if extract_upload && [ -f .batchdeck/manifest ] && restore_attachments &&
    (enter_job_directory "$staging_directory/.batchdeck" && list_entries >.batchdeck/attached) && copy_results; then
    find .. -mindepth 1 -maxdepth 1 -name '.sending-????????????' -mtime +1 -exec rm -rf {} +
    exit 0
fi
cd .. && rm -rf "./.sending-$2"
exit 1
