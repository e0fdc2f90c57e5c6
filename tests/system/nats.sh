# shellcheck shell=bash
# A nats-server of a case's own, on loopback. Source this after lib.sh.

PATH=$PATH:/usr/sbin # where Debian has it

nats_is_ready() {
    has_ended "$nats" && fail "nats-server has exited: $(tail -n 3 nats.log)"
    nats_port=$(grep -shoE '127.0.0.1:[0-9]+' ./*"_$nats.ports") && nats_port=${nats_port#*:}
}

# launch_nats PORT [CONFIG_LINE...]
launch_nats() {
    command -v nats-server >/dev/null || fail "nats-server is not installed"
    printf '%s\n' "listen: \"127.0.0.1:$1\"" "ports_file_dir: \"$PWD\"" "${@:2}" >nats.conf
    nats-server --config nats.conf 2>>nats.log &
    nats=$!
    eventually nats_is_ready
    # shellcheck disable=SC2034
    nats_url=nats://127.0.0.1:$nats_port
}

# start_nats [CONFIG_LINE...]: on a free port. Sets $nats to its pid, $nats_port and $nats_url.
# shellcheck disable=SC2120
start_nats() {
    launch_nats -1 "$@"
}

# stop_nats [SIGNAL]
# shellcheck disable=SC2120
stop_nats() {
    kill -"${1:-KILL}" "$nats"
    wait "$nats" 2>/dev/null || true
}

# restart_nats [CONFIG_LINE...]: on the same port, whether it runs or not.
# shellcheck disable=SC2120
restart_nats() {
    has_ended "$nats" || stop_nats
    launch_nats "$nats_port" "$@"
}
