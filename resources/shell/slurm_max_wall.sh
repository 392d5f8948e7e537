# shellcheck shell=bash
# slurm_max_wall QOS ACCOUNT PARTITION: prints the time limit that accounting enforces on such a job of this user.
# An empty argument stands for the default. The first that is set applies: that of the partition's QOS, of the
# job's QOS, or of the association.
scontrol show config | grep -qE '^AccountingStorageEnforce.*(limits|safe)' || exit 0
query_accounting() { timeout 15 sacctmgr --noheader --parsable2 show "$@"; }
account=${2:-$(query_accounting user "$USER" format=DefaultAccount)}
IFS='|' read -r default_qos allowed_qos association_limit < <(query_accounting associations "user=$USER" "account=$account" format=DefaultQOS,QOS,MaxWall)
[[ $allowed_qos != *,* ]] || allowed_qos=normal
partition_qos=$(scontrol --oneliner show partition | grep -F "${3:+PartitionName=}${3:-Default=YES} " | sed -n 's/.* QoS=\([^ /]*\) .*/\1/p')
{
    for qos in "$partition_qos" "${1:-${default_qos:-$allowed_qos}}"; do [ -z "$qos" ] || query_accounting qos "$qos" format=MaxWall; done
    echo "$association_limit"
} | grep -m 1 .
exit 0
