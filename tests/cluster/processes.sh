# shellcheck shell=bash
# Starts, waits for and stops the cluster's daemons. Each is identified by its pid and its start time,
# so that a pid that has been reused is never signalled.

get_start_time() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }' || true; }
generate_hex() { od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }
is_listening() { [ -n "$(ss -Hltn "sport = :$1")" ]; }

# start_daemon NAME COMMAND...
start_daemon() {
    # A background command ignores INT and QUIT, which the jobs of a current slurmd would inherit.
    setsid env --default-signal=INT,QUIT "${@:2}" >>"log/$1.log" 2>&1 </dev/null &
    echo "$! $(get_start_time $!)" >"run/$1.process"
}

is_alive() {
    local pid start_time
    [ -f "$1" ] && read -r pid start_time <"$1" && [ -n "$start_time" ] && [ "$(get_start_time "$pid")" = "$start_time" ]
}

# wait_until DESCRIPTION COMMAND...
wait_until() {
    local deadline=$((SECONDS + 90))
    until "${@:2}" >/dev/null 2>&1; do
        [ $SECONDS -lt $deadline ] || { echo "cluster: timed out waiting for $1" >&2; return 1; }
        sleep 0.05
    done
}

stop_daemons() {
    local file deadline=$((SECONDS + 20))
    for file; do
        ! is_alive "$file" || kill "$(cut -d' ' -f1 "$file")"
    done
    for file; do
        while is_alive "$file"; do
            [ $SECONDS -lt $deadline ] || kill -KILL "$(cut -d' ' -f1 "$file")"
            sleep 0.05
        done
    done
}
