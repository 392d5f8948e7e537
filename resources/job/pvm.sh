# shellcheck shell=bash
# pvm LIST ON_NODE COMMAND...: runs the command in a PVM virtual machine on the job's hosts, and halts
# that however the command ends. The shell text LIST prints "HOST NODE" for each host, and ON_NODE
# runs "${@:2}" on the node $1.
type pvmd pvm >/dev/null || { echo "Load PVM with a module or the job set-up." >&2 && exit 127; }
# A socket path must be short, and an earlier job's stale files would interfere with this job.
PVM_TMP=$(mktemp -d /tmp/pvm.XXXXXX) || exit
export PVM_TMP PVM_ALLOW_ROOT=1 PVM_WD=$PWD PVM_PATH=$PWD:$PATH PVM_RSH=$PVM_TMP/rsh BATCHDECK_ON_NODE=$2
export PVM_DPATH=${PVM_DPATH:-$(type -P pvmd)}

# shellcheck disable=SC2317
halt_pvm() {
    ! kill -0 "$bd_daemon_pid" || { timeout 10 pvm <<<halt; kill "$bd_daemon_pid"; wait "$bd_daemon_pid"; }
    cp "$PVM_TMP/pvml.$UID" "$BATCHDECK_FOLDER/pvm.log"
    rm -rf "$PVM_TMP"
} >/dev/null 2>&1
trap halt_pvm EXIT
trap 'exit 143' TERM

bd_local_host=$(hostname)
{ echo "$bd_local_host" && bash -c "$1"; } | awk '!seen[$1]++' >"$PVM_TMP/nodes"
mapfile -t bd_remote_hosts < <(awk 'NR > 1 { print $1 }' "$PVM_TMP/nodes")
# Nodes often refuse ssh, so pvmd reaches them through the scheduler. The scheduler kills a command's
# remaining processes, so the command keeps running until its daemon exits.
cat >"$PVM_RSH" <<'END'
#!/bin/bash
node=$(awk -v host="$1" '$1 == host { print $2 }' "$PVM_TMP/nodes")
exec setsid -f bash -c "$BATCHDECK_ON_NODE" rsh "$node" bash -c 'PVM_TMP=$(mktemp -d /tmp/pvm.XXXXXX) && eval "$0"
    trap : TERM; while [ -e "$PVM_TMP/pvmd.$UID" ]; do sleep 0.2; done; rm -rf "$PVM_TMP"' "${*: -1}"
END
chmod +x "$PVM_RSH"

fail_startup() {
    echo "PVM did not start on $*" >&2
    cat "$PVM_TMP/startup.log" "$PVM_TMP/pvml.$UID" >&2
    exit 1
}

pvmd "-n$bd_local_host" </dev/null >"$PVM_TMP/startup.log" 2>&1 &
bd_daemon_pid=$!
# Wait for pvmd, or the console would start a second daemon.
until grep -qs ready "$PVM_TMP/pvml.$UID"; do
    if [ $SECONDS -gt 60 ] || ! kill -0 $bd_daemon_pid 2>/dev/null; then fail_startup "$bd_local_host"; fi
    sleep 0.05
done
if [ ${#bd_remote_hosts[@]} != 0 ]; then
    { printf 'add %s\n' "${bd_remote_hosts[@]}" && echo conf; } | pvm >>"$PVM_TMP/startup.log" 2>&1
    grep -q "^$((${#bd_remote_hosts[@]} + 1)) hosts" "$PVM_TMP/startup.log" || fail_startup "all of ${bd_remote_hosts[*]}"
fi
(exec -- "${@:3}")
