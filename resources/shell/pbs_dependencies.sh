# shellcheck shell=bash
# pbs_dependencies ID...: removes from each job's dependencies the jobs that have ended, which PBS keeps if they were
# deleted before their start. A job that needed the success of one is deleted.
read_attributes() { qstat -f "$1" 2>/dev/null | tr -d '\n\t' | sed 's/    /\n/g'; }
get_attribute() { sed -n "s/^$1 = //p" <<<"$attributes"; }
has_ended() { [[ $(qstat "$1" 2>&1 >/dev/null) =~ Job\ has\ finished|Unknown\ Job\ Id ]]; }

repair_dependencies() {
    local condition predecessor remaining='' ended_id='' placeholder_id account
    attributes=$(read_attributes "$1")
    for condition in $(get_attribute depend | tr , ' '); do
        for predecessor in $(tr : ' ' <<<"${condition#*:}"); do
            [[ $condition = after* ]] || continue
            predecessor=${predecessor%%@*}
            # A job that ends normally is removed from the list before it leaves the queue.
            if ! has_ended "$predecessor" || [[ $(attributes=$(read_attributes "$1") && get_attribute depend) != *":$predecessor"* ]]; then
                remaining+=,${condition%%:*}:$predecessor
            elif [[ $condition = afterok:* ]]; then
                qdel "$1"
                return
            else
                ended_id=$predecessor
            fi
        done
    done
    [ -n "$ended_id" ] || return 0
    if [ -n "$remaining" ]; then
        qalter -W "depend=${remaining#,}" "$1"
    elif qstat -x "$ended_id" 2>/dev/null | grep -q .; then
        qalter -W "depend=afterany:$ended_id" "$1"
    else
        # The list cannot be empty, and without history it cannot name an ended job, so it names a placeholder job.
        account=$(get_attribute Account_Name)
        placeholder_id=$(qsub -h -N release -q "$(get_attribute queue)" ${account:+-A "$account"} -l walltime=60 -o /dev/null -e /dev/null -- /bin/true) || return
        if qalter -W "depend=afterany:$placeholder_id" "$1"; then qrls "$placeholder_id"; else qdel "$placeholder_id"; fi
    fi
}

set -f
for id; do repair_dependencies "$id"; done
