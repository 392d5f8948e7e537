# shellcheck shell=bash disable=SC2154
# A personal HTCondor pool of eight CPUs, run by the cluster's user, on loopback. The SSH host "others"
# reaches it after ". $cluster/htcondor.sh".

run_as_user() { setpriv --reuid labuser --regid labuser --clear-groups env "HOME=$cluster/home" USER=labuser "$@"; }
is_htcondor_ready() { run_as_user condor_q && run_as_user condor_status -af Name | grep -q .; }

start_htcondor() {
    local setting
    mkdir -p htcondor/{bin,log,spool,execute,run}
    ln -s /run/htcondor/usr/{bin,sbin}/condor_* htcondor/bin
    {
        printf '%s\n' "RELEASE_DIR = /run/htcondor/usr" "LIBEXEC = /run/htcondor/usr/libexec/condor" \
            "LOCAL_DIR = $cluster/htcondor" "RUN = $cluster/htcondor/run" "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD" \
            {CONDOR_HOST,NETWORK_INTERFACE}" = 127.0.0.1" "COLLECTOR_HOST = 127.0.0.1:$(($(sed -n 's/^port.lab=//p' properties) + 29))" \
            "SEC_DEFAULT_AUTHENTICATION = REQUIRED" "SEC_DEFAULT_AUTHENTICATION_METHODS = FS" "ALLOW_READ = *" \
            ALLOW_{WRITE,DAEMON,NEGOTIATOR,ADMINISTRATOR}" = labuser@*" CONDOR_DEVELOPERS{,_COLLECTOR}" = NONE" \
            {MAIL,SENDMAIL}" = /bin/true" "NUM_CPUS = 8" "MAX_JOBS_PER_SUBMISSION = 20" \
            "STARTER_JOB_ENVIRONMENT = \"$mpi_settings\""
        for setting in BIND_ALL_INTERFACES USE_SHARED_PORT ENABLE_{IPV6,KERNEL_TUNING,URL_TRANSFERS} RUNBENCHMARKS; do
            echo "$setting = false"
        done
        printf '%s =\n' CONDOR_ADMIN BASE_CGROUP DOCKER SINGULARITY JAVA STARTD_DETECT_GPUS
        printf '%s = 1\n' NEGOTIATOR_{INTERVAL,MIN_INTERVAL,CYCLE_DELAY} SCHEDD_{MIN_,}INTERVAL UPDATE_INTERVAL PERIODIC_EXPR_INTERVAL
    } >htcondor/config
    echo "export CONDOR_CONFIG=$cluster/htcondor/config PATH=$cluster/htcondor/bin:\$PATH" >htcondor.sh
    # shellcheck source=/dev/null
    . ./htcondor.sh
    chown -hR labuser: htcondor
    start_daemon condor_master setpriv --reuid labuser --regid labuser --clear-groups env "HOME=$cluster/home" USER=labuser condor_master -f
    wait_until "HTCondor’s pool" is_htcondor_ready
}
