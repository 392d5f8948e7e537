# shellcheck shell=bash disable=SC2154
# Grid Engine with one host of eight slots, behind the SSH host "gridengine". Its daemons listen on
# every address and trust any client, so they and that sshd run in a separate network.

configure_gridengine() {
    local common=$SGE_ROOT/default/common share=/run/gridengine/usr/share/gridengine directory
    mkdir -p "$common" "$SGE_ROOT"/{bin,lib,utilbin,qmaster/job_scripts,execd}
    for directory in bin lib utilbin; do ln -s /run/gridengine/usr/lib/gridengine "$SGE_ROOT/$directory/lx-amd64"; done
    ln -s $share/util "$SGE_ROOT/util"
    override_settings admin_user=none ignore_fqdn=true spooling_method=classic spooling_lib=libspoolc \
        "spooling_params=$common;$SGE_ROOT/qmaster" "binary_path=$SGE_ROOT/bin" "qmaster_spool_dir=$SGE_ROOT/qmaster" \
        <$share/default-bootstrap >"$common/bootstrap"
    override_settings "execd_spool_dir=$SGE_ROOT/execd" mailer=/bin/true administrator_mail=none load_report_time=00:00:02 \
        max_aj_tasks=20 "reporting_params=accounting=true flush_time=00:00:01" <$share/default-configuration >"$SGE_ROOT/global"
    hostname >"$common/act_qmaster"
    echo "$(hostname) localhost" >"$common/host_aliases"
    spoolinit classic libspoolc "$common;$SGE_ROOT/qmaster" init
    spooldefaults.bin configuration "$SGE_ROOT/global"
    spooldefaults.bin complexes $share/util/resources/centry
    spooldefaults.bin usersets $share/util/resources/usersets
    spooldefaults.bin managers root
}

# override_settings NAME=VALUE...: prints the lines of "NAME VALUE" that it reads, with those values.
override_settings() {
    local setting edits=()
    for setting; do edits+=(-e "s|^${setting%%=*}[[:blank:]].*|${setting%%=*} ${setting#*=}|"); done
    sed "${edits[@]}"
}

# load_into_gridengine OPTION: qconf reads only files.
load_into_gridengine() { cat >"$SGE_ROOT/object" && qconf "$1" "$SGE_ROOT/object"; }

add_gridengine_queue() {
    local environment
    qconf -as "$(hostname)"
    qconf -ssconf | override_settings schedule_interval=0:0:1 flush_submit_sec=1 flush_finish_sec=1 job_load_adjustments=NONE \
        weight_priority=1 weight_urgency=0.1 weight_ticket=0.01 weight_waiting_time=0 | load_into_gridengine -Msconf
    # shellcheck disable=SC2016
    for environment in 'mpi $fill_up' 'smp $pe_slots'; do
        printf '%s\n' "pe_name ${environment% *}" "allocation_rule ${environment#* }" "slots 99" "control_slaves TRUE" \
            "job_is_first_task FALSE" "urgency_slots min" "accounting_summary TRUE" \
            {user_lists,xuser_lists,start_proc_args,stop_proc_args,qsort_args}" NONE" | load_into_gridengine -Ap
    done
    qconf -sq | override_settings qname=main "hostlist=$(hostname)" slots=8 "pe_list=mpi smp" load_thresholds=NONE h_rt=24:00:00 |
        load_into_gridengine -Aq
}

is_gridengine_ready() { qstat -g c | awk '$1 == "main" && $5 == 8' | grep -q .; }

start_gridengine() {
    local master_pid
    ip link set lo up
    # Debian's build looks for its libraries there.
    mount -t overlay -o lowerdir=/run/gridengine/usr/lib:/usr/lib lab /usr/lib
    cat >gridengine.sh <<END
export SGE_ROOT=$cluster/gridengine SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
export PATH=$cluster/gridengine/bin/lx-amd64:\$PATH LD_LIBRARY_PATH=/usr/lib/gridengine
END
    # shellcheck source=/dev/null
    . ./gridengine.sh
    configure_gridengine
    SGE_ND=1 start_daemon sge_qmaster sge_qmaster
    wait_until "Grid Engine’s master" qconf -sh
    add_gridengine_queue
    # Jobs inherit these from the daemon.
    # shellcheck disable=SC2086
    SGE_ND=1 start_daemon sge_execd env $mpi_settings sge_execd
    wait_until "Grid Engine’s queue" is_gridengine_ready
    read -r master_pid _ <run/sge_qmaster.process
    printf '%s\n' "Host gridengine" "  Port $(sed -n 's/^port.others=//p' properties)" \
        "  ProxyCommand nsenter -m -n -t $master_pid /usr/sbin/sshd -i -E $cluster/log/sshd-gridengine.log -f $cluster/etc/sshd-others.conf" >>ssh_config
}

end_gridengine_jobs() {
    local master_pid
    is_alive run/sge_qmaster.process || return 0
    read -r master_pid _ <run/sge_qmaster.process
    timeout 20 nsenter -m -n -t "$master_pid" sh -c ". $cluster/gridengine.sh"'
        qdel -u "*"; while qstat -u "*" | grep -q .; do sleep 0.2; done' >/dev/null 2>&1 || true
}
