# shellcheck shell=sh
# gridengine_demote PRIORITY IDS: qalter would succeed even where it changes nothing.
if qconf -ssconf 2>/dev/null | awk '$1 == "weight_priority" && $2 == 0 { is_unweighted = 1 } END { exit !is_unweighted }'; then
    echo "this site gives a job's priority no weight" >&2
    exit 1
fi
qalter -p "$1" "$2"
