# shellcheck shell=sh
# slurm_array_limit REQUESTED_SIZE OPTION...: prints how many array elements Slurm would accept now.
max_size=$1
shift
config=$(scontrol show config 2>/dev/null)
max_size=$(printf '%s\n' "$config" | awk -v max_size="$max_size" '
    function apply_limit(limit) { if (limit < max_size) max_size = limit }
    $1 == "MaxArraySize" { apply_limit($3 > 1 ? $3 - 1 : 1) }
    $1 == "MaxJobCount" { apply_limit(int($3 / 2)) }
    match($0, /max_array_tasks=[0-9]+/) { apply_limit(substr($0, RSTART + 16, RLENGTH - 16) + 0) }
    END { print max_size }')
# Only Slurm knows which submit limit applies to the user, so do a binary search with sbatch --test-only.
if printf '%s\n' "$config" | grep -qE '^AccountingStorageEnforce.*(limits|safe)'; then
    accepted=0 size=$max_size
    while [ "$accepted" -lt "$max_size" ]; do
        if sbatch --test-only "$@" "--array=1-$size" --wrap true 2>&1 | grep -qE '(Max|Grp)Submit'; then max_size=$((size - 1)); else accepted=$size; fi
        size=$(((accepted + max_size + 1) / 2))
    done
fi
echo "$max_size"
