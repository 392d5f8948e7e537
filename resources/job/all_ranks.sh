# shellcheck shell=bash
# all_ranks COUNT STATUS: for a scheduler that starts the job's script once for each rank. Exits with this
# rank's status; rank 0, which writes the record, waits for the others, and exits with the first failure.
bd_status_prefix=$BATCHDECK_FOLDER/.batchdeck/end
[ "$BATCHDECK_RANK" = 0 ] || echo "$2" >"$bd_status_prefix.$BATCHDECK_RANK"
bd_status=$2
for ((bd_rank = 1; BATCHDECK_RANK == 0 && bd_status == 0 && bd_rank < $1; bd_rank++)); do
    # Listing the directory refreshes the NFS cache.
    until ls "${bd_status_prefix%/*}" >/dev/null && read -r bd_status <"$bd_status_prefix.$bd_rank"; do
        [ -d "${bd_status_prefix%/*}" ] || exit 1
        sleep 0.2
    done 2>/dev/null
done
exit "$bd_status"
