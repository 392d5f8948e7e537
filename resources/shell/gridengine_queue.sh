# shellcheck shell=sh
# gridengine_queue [USERS]: prints the queue as XML. The XML has neither error reasons nor hold types,
# so where needed the lines "job_number: ID", "error reason…" and "held ID" follow.
users=${1:-$USER}
listing=$(qstat -xml -r -pri -s prs -u "$users")
status=$?
printf '%s\n' "$listing"
[ $status = 0 ] || exit $status
error_job_ids=$(printf '%s\n' "$listing" | awk -F '[<>]' '
    $2 == "JB_job_number" { id = $3 }
    $2 == "state" && $3 ~ /E/ && !seen[id]++ && count++ < 50 { printf "%s%s", separator, id; separator = "," }')
[ -z "$error_job_ids" ] || qstat -j "$error_job_ids" | grep -aE '^(job_number|error reason)'
case $listing in *"<predecessor_jobs>"*) qstat -s hu -u "$users" | awk '$1 ~ /^[0-9]+$/ { print "held", $1 }' ;; esac
exit 0
