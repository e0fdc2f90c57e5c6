#!/usr/bin/env bash
# throngd on DPDK devices, with clients on the kernel's stack: a peer that shares no code with ours
# resolves our address, checks our checksums, and computes its own.

# All of it runs in a network namespace made here. The variable names the one that was left.
namespace=$(readlink /proc/self/ns/net)
if [[ ${THRONG_OUTER_NAMESPACE:-$namespace} == "$namespace" ]]; then
    if ! refusal=$(unshare --map-root-user --net true 2>&1); then
        echo "1..0 # SKIP no user and network namespace: $refusal"
        exit 0
    fi
    THRONG_OUTER_NAMESPACE=$namespace exec unshare --map-root-user --net "$0" "$@"
fi

# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../lib.sh"
PATH=$PATH:/usr/sbin:/sbin

# The cases share the namespace, so each has a number: of its interfaces, and of its subnet.

# start_on_af_packet NUMBER SHARDS
start_on_af_packet() {
    ip link add "wire$1" type veth peer name "kernel$1" || skip "no veth here"
    ip link set "wire$1" up
    # Or the kernel leaves its checksums unfinished, for hardware that a veth does not have.
    ethtool --offload "kernel$1" tx off >/dev/null
    start_on_device "$@" "net_af_packet0,iface=wire$1,qpairs=$2"
}

# start_on_tap NUMBER SHARDS
start_on_tap() {
    ip tuntap add "probe$1" mode tap || skip "/dev/net/tun is not allowed"
    start_on_device "$@" "net_tap0,iface=kernel$1"
}

start_on_device() {
    appliance_ip=10.0.$1.1
    start_daemon --listen "$appliance_ip:40000" --shards "$2" --device "$3"
    ip address add "10.0.$1.2/24" dev "kernel$1"
    ip link set "kernel$1" up
}

counters_are() {
    status_is ".counters | $1"
}

all_is_accounted_for() {
    counters_are '.rx_packets ==
        ([to_entries[] | select(.key | test("^drop_|_handled$")).value] | add)'
}

serves_clients() {
    local crate client
    crate=$(throngctl actor spawn /Game/Crate position=10,0,0 health=100)
    for client in 1 2 3 4; do
        throngctl client view "$client" --at 0,0,0
        start_watcher "client$client" "$client"
        await_event "client$client" '.event == "spawn" and .properties.health == 100'
    done
    throngctl actor set "$crate" health=40
    for client in 1 2 3 4; do
        await_event "client$client" '.event == "update" and .properties.health == 40'
    done
    counters_are '.arp_handled > 0 and .drop_ip_checksum + .drop_udp_checksum == 0'
    eventually all_is_accounted_for

    stop_daemon
    for client in 1 2 3 4; do
        await_event "client$client" '.event == "disconnected" and .reason == "shutdown"'
    done
}

# send_zeros PORT SIZE
send_zeros() {
    head -c "$2" /dev/zero >"/dev/udp/$appliance_ip/$1"
}

test_af_packet_serves_clients() {
    start_on_af_packet 1 1
    serves_clients
}

test_tap_serves_clients() {
    start_on_tap 2 1
    serves_clients
}

test_af_packet_serves_clients_from_two_queues() {
    start_on_af_packet 3 2
    serves_clients
}

test_tap_serves_clients_from_two_queues() {
    start_on_tap 7 2
    serves_clients
}

test_stray_traffic_is_counted_by_name() {
    start_on_tap 4 1
    send_zeros 40001 10
    send_zeros 40000 1201
    send_zeros 40000 2000
    eventually counters_are '.drop_other_port == 1 and .drop_oversize == 1 and .drop_fragment == 2'
    eventually all_is_accounted_for
}

test_a_checksum_that_the_kernel_left_unfinished_is_dropped() {
    start_on_af_packet 5 1
    ethtool --offload kernel5 tx on >/dev/null
    send_zeros 40000 10
    eventually counters_are '.drop_udp_checksum == 1'
}

test_a_missing_interface_is_an_error_that_names_the_device() {
    fails 1 "cannot use the device 'net_af_packet0'" \
        throngd --dev --listen 10.0.6.1:40000 --device net_af_packet0,iface=nonesuch
}

run_cases "$@"
