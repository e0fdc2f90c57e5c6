#!/usr/bin/env bash
# The daemon serves on, whatever NATS does.
# shellcheck source=tests/system/bus/lib.sh
source "$(dirname "$0")/lib.sh"

# nats_threads FIELD: the values of that line of their status, each once.
nats_threads() {
    awk -v field="$1:" '$1 == "Name:" { name = $2 } name == "throng-nats" && $1 == field {
        print $2 }' "/proc/$daemon"/task/*/status | sort -u
}

test_it_starts_without_nats_and_takes_whichever_server_there_is() {
    start_nats
    local first=$nats_url first_pid=$nats
    start_nats
    stop_nats
    kill -STOP "$first_pid"
    start_origin --nats "$nats_url,$first"
    start_watcher seven 7
    eventually logged "cannot connect to NATS at $nats_url: no server takes the connection; \
nor at $first: the server does not answer"
    same "$(status_of '[.healthy, .cluster.nats_connected, .warnings[-1].check]')" \
        '[true,false,"nats_failing"]'

    kill -CONT "$first_pid"
    eventually logged "connected to NATS at $first"
    restart_nats 'max_payload: 4096'
    kill -KILL "$first_pid"
    eventually logged "connected to NATS at $nats_url"
    same "$(cluster_of '[.nats[], .counters.nats_connects]')" "[true,\"$nats_url\",4096,null,2]"
}

test_a_frozen_server_is_given_up_and_holds_up_nothing() {
    start_nats
    start_origin
    eventually logged "connected to NATS"
    kill -STOP "$nats"
    start_watcher seven 7
    throngctl actor spawn /Game/Round
    await_event seven '.event == "spawn"'
    eventually logged "lost NATS at $nats_url: the server does not answer"
    kill -CONT "$nats"
    eventually logged "connected to NATS" 2
    kill -STOP "$nats"
    stop_daemon
}

# greet_and_hang FIELD: in place of the server. It notes each connection.
greet_and_hang() {
    printf 'INFO {"proto":1,"max_payload":4096,%s}\r\n' "$1" >info
    socat "TCP-LISTEN:${nats_url##*:},bind=127.0.0.1,reuseaddr,fork" \
        SYSTEM:'echo >>connections; cat info; cat >/dev/null' &
}

test_a_server_that_greets_and_then_hangs_is_dialled_again() {
    start_nats
    stop_nats
    touch connections
    greet_and_hang '"tls_required":true'
    start_origin
    eventually awk 'END { exit NR < 2 }' connections
}

test_threads_for_nats_take_no_signals_and_no_shards_cpu_and_a_lone_daemon_has_none() {
    local cpu
    cpu=$(grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*$')
    start_daemon
    same "$(nats_threads Name)" ""
    fails 1 "in no cluster" throngctl cluster
    stop_daemon

    start_nats
    start_origin --cpus "$cpu"
    eventually logged "connected to NATS"
    same "$(nats_threads Cpus_allowed_list)" \
        "$(awk '/Cpus_allowed_list/ { print $2 }' "/proc/$daemon/status")"
    # All but SIGKILL, SIGSTOP and the two that libc keeps.
    same "$(nats_threads SigBlk)" fffffffe7ffbfeff
}

run_cases "$@"
