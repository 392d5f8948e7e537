# shellcheck shell=bash disable=SC2154
# munge, MariaDB, slurmdbd, slurmctld and four nodes of eight CPUs, on ports +20 to +99.
# `cluster` sets $cluster and $port.
node_count=4
# The nodes share one host and its few cores, so their ranks communicate over loopback.
# shellcheck disable=SC2034
mpi_settings="OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo \
OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 \
PRTE_MCA_hwloc_default_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe"

write_slurm_conf() {
    local node host mpi_plugin=pmix
    # The current Slurm, from with-current, has no PMIx plugin, and would look for systemd.
    [ -z "${CLUSTER_MPI:-}" ] || { mpi_plugin=pmi2 && echo CgroupPlugin=disabled >etc/cgroup.conf; }
    host=$(hostname -s)
    : >etc/plugstack.conf
    cat >etc/slurm.conf <<END
ClusterName=lab
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$((port + 20))
SrunPortRange=$((port + 40))-$((port + 99))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/run/munge.sock
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool/%n
SlurmctldPidFile=$cluster/run/slurmctld.pid
SlurmdPidFile=$cluster/run/slurmd-%n.pid
PlugStackConfig=$cluster/etc/plugstack.conf
TmpFS=$cluster/tmp/%n
MailProg=/bin/true
PriorityType=priority/basic
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=$mpi_plugin
GresTypes=gpu
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,enable_user_top${CLUSTER_SCHEDULER_PARAMETERS:+,$CLUSTER_SCHEDULER_PARAMETERS}
ReturnToService=2
FirstJobId=7000000
Licenses=solver:8
MaxJobCount=200000
MaxArraySize=100001
KillWait=2
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$((port + 21))
AccountingStoragePass=$cluster/run/munge.sock
PartitionName=main Nodes=ALL Default=YES MaxTime=1-00:00:00 State=UP
PartitionName=short Nodes=ALL MaxTime=00:10:00 State=UP
END
    for ((node = 1; node <= node_count; node++)); do
        mkdir "spool/n$node"
        mkdir -m 1777 "tmp/n$node"
        echo "NodeName=n$node NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 30 + node)) CPUs=8 RealMemory=16000 Features=fast"
    done >>etc/slurm.conf
    # The last node has two GPUs, for which any device files will do.
    sed -i '$s/$/ Gres=gpu:fake:2/' etc/slurm.conf
    printf "NodeName=n$node_count Name=gpu Type=fake File=%s\n" /dev/null /dev/zero >etc/gres.conf
}

start_accounting() {
    local password options
    password=$(generate_hex 12)
    options=(--no-defaults --datadir="$cluster/db" --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0
        --skip-name-resolve --character-set-server=utf8mb4 --tmpdir="$cluster/tmp")
    [ $EUID != 0 ] || options+=(--user=root)
    mariadb-install-db "${options[@]}" --skip-test-db --auth-root-socket-user="$(id -un)" >log/database.log 2>&1
    (
        umask 077
        cat >etc/init.sql <<END
CREATE USER 'slurm'@'127.0.0.1' IDENTIFIED BY '$password';
GRANT ALL ON slurm_acct_db.* TO 'slurm'@'127.0.0.1';
END
        cat >etc/slurmdbd.conf <<END
AuthType=auth/munge
AuthInfo=socket=$cluster/run/munge.sock
DbdHost=$(hostname -s)
DbdAddr=127.0.0.1
DbdPort=$((port + 21))
CommunicationParameters=NoInAddrAny
SlurmUser=$(id -un)
PidFile=$cluster/run/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$((port + 22))
StorageUser=slurm
StoragePass=$password
END
    )
    start_daemon mariadb mariadbd "${options[@]}" --bind-address=127.0.0.1 --port=$((port + 22)) --socket="$cluster/run/db.sock" \
        --pid-file="$cluster/run/db.pid" --init-file="$cluster/etc/init.sql" --innodb-lock-wait-timeout=900
    wait_until MariaDB mariadb --no-defaults -S "$cluster/run/db.sock" -u "$(id -un)" -e 'select 1'
    start_daemon slurmdbd slurmdbd -D
    wait_until slurmdbd is_listening $((port + 21))
}

start_slurm() {
    local node
    (umask 077 && head -c 128 /dev/urandom >etc/munge.key)
    start_daemon munged munged -F --socket="$cluster/run/munge.sock" --key-file="$cluster/etc/munge.key" \
        --pid-file="$cluster/run/munged.pid" --seed-file="$cluster/state/munge.seed"
    wait_until munged munge -n -S "$cluster/run/munge.sock"
    write_slurm_conf
    start_accounting
    start_daemon slurmctld slurmctld -D
    wait_until slurmctld is_listening $((port + 20))
    for ((node = 1; node <= node_count; node++)); do
        start_daemon "slurmd-n$node" slurmd -D -N "n$node"
    done
}

nodes_are_ready() { [ "$(sinfo -h -N -p main -o %t | grep -cE '^(idle|mix|alloc)$')" = $node_count ]; }
nodes_are_empty() { [ -z "$(timeout 5 squeue -h -t R,S,CG -o %i)" ]; }

# A job's slurmstepd would outlive slurmd.
end_slurm_jobs() {
    is_alive run/slurmctld.process || return 0
    timeout 20 scontrol update PartitionName=main State=DOWN || true
    timeout 20 scontrol update PartitionName=short State=DOWN || true
    timeout 20 squeue -h -t R,S -o %A | xargs -r timeout 20 scancel || true
    wait_until "jobs to end" nodes_are_empty || true
}
