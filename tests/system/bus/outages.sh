#!/usr/bin/env bash
# The daemon serves on, whatever NATS does.
# shellcheck source=tests/system/bus/lib.sh
source "$(dirname "$0")/lib.sh"

# nats_threads FIELD: the values of that line of their status, each once.
nats_threads() {
    awk -v field="$1:" '$1 == "Name:" { name = $2 } name == "throng-nats" && $1 == field {
        print $2 }' "/proc/$daemon"/task/*/status | sort -u
}

test_it_starts_without_nats_and_leaves_a_frozen_server_for_another() {
    start_nats
    local spare=$nats_url spare_pid=$nats
    start_nats
    stop_nats
    nats=$spare_pid stop_nats
    start_origin --nats "$nats_url,$spare"
    await_log "cannot connect to NATS at $nats_url: no server takes the connection; nor at $spare"
    same "$(status_of '[.healthy, .cluster.nats_connected, .warnings[-1].check]')" \
        '[true,false,"nats_failing"]'

    restart_nats
    await_log "connected to NATS at $nats_url"
    local frozen=$nats_url
    freeze "$nats"
    launch_nats "${spare##*:}" 'max_payload: 4096'
    start_watcher seven 7
    throngctl actor spawn /Game/Round
    await_lines seven.events '"spawn"'
    await_log "lost NATS at $frozen: the server does not answer"
    await_log "connected to NATS at $spare"
    same "$(cluster_of '[.nats[], .counters.nats_connects]')" "[true,\"$spare\",4096,null,2]"
    freeze "$nats"
    stop_daemon
}

test_a_server_that_greets_and_then_hangs_is_dialled_again() {
    start_nats
    stop_nats
    printf 'INFO {"proto":1,"max_payload":4096,"tls_required":true}\r\n' >info
    socat "TCP-LISTEN:${nats_url##*:},bind=127.0.0.1,reuseaddr,fork" \
        SYSTEM:'echo dialled >>connections; cat info; cat >/dev/null' &
    start_origin
    await_lines connections dialled 2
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
    await_log "connected to NATS"
    same "$(nats_threads Cpus_allowed_list)" \
        "$(awk '/Cpus_allowed_list/ { print $2 }' "/proc/$daemon/status")"
    # All but SIGKILL, SIGSTOP and the two that libc keeps.
    same "$(nats_threads SigBlk)" fffffffe7ffbfeff
}

run_cases "$@"
