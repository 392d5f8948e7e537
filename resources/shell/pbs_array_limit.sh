# shellcheck shell=sh
# pbs_array_limit DEFAULT QUEUE: prints how many elements of an array PBS would accept from this user now. Each
# element counts against max_queued, as does every queued or running job. An empty QUEUE is the default one.
server=$(qstat -Bf) || exit
queue=${2:-$(printf '%s\n' "$server" | sed -n 's/^ *default_queue = //p')}
# get_user_limit: reads attributes, and prints this user's max_queued, if there is one.
get_user_limit() {
    tr -d '\n\t' | sed 's/    /\n/g' | grep '^max_queued = ' | grep -oE "u:($USER|PBS_GENERIC)=[0-9]+" |
        awk -F = '{ limit[$1 == "u:PBS_GENERIC"] = $2 } END { print 0 in limit ? limit[0] : limit[1] }'
}
# print_remaining_quota LIMIT [QSELECT_OPTION...]
print_remaining_quota() {
    limit=$1
    shift
    [ -z "$limit" ] || echo $((limit - $(qselect -T -s EHQRSTUW -u "$USER" "$@" | grep -vc '\[\]')))
}
{
    printf '%s\n' "$server" | awk -v limit="$1" '$1 ~ /^max_(job_)?array_size$/ { limit = $3 } END { print limit }'
    print_remaining_quota "$(printf '%s\n' "$server" | get_user_limit)"
    [ -z "$queue" ] || print_remaining_quota "$(qstat -Qf "$queue" 2>/dev/null | get_user_limit)" -q "$queue"
} | sort -n | sed 's/^-.*/0/; q'
