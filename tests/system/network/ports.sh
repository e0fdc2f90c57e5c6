#!/usr/bin/env bash
# Every kind of port serves real clients that are a router away, in frames that tshark accepts.

# shellcheck source=tests/system/network/capture.sh
source "$(dirname "$0")/capture.sh"

# clients_converge FAMILY KIND SHARDS
clients_converge() {
    local client
    start_network "$@"
    start_capture
    join_every_shard
    same "$(status_of '[(.shards | length), .connections]')" "[$3,${#clients[@]}]"
    change_reaches "${clients[@]}"
    counters_are '.drop_ip_checksum + .drop_udp_checksum == 0'
    eventually all_is_accounted_for

    stop_capture
    capture_is_clean
    same "$(dissect "udp.srcport == $udp_port" udp.dstport | sort -u | wc -l)" "${#clients[@]}"

    stop_daemon
    for client in "${clients[@]}"; do
        await_event "client$client" '.event == "disconnected" and .reason == "shutdown"'
    done
}
cases_of clients_converge ipv{4,6},{af_xdp,af_packet,tap,sockets},{1,3}

an_unfinished_checksum_is_dropped_and_tshark_finds_it() {
    start_network "$1" af_packet 1
    await_path
    start_capture
    on home ethtool --offload eth tx on >/dev/null
    on router ethtool --offload lan tx on >/dev/null
    send_zeros "$udp_port" 10
    eventually counters_are '.drop_udp_checksum == 1'
    on router ethtool --offload lan tx off >/dev/null
    stop_capture
    contains "$(faults_in_capture)" "Bad checksum"
}
cases_of an_unfinished_checksum_is_dropped_and_tshark_finds_it ipv{4,6}

# Not on af_packet, whose driver has the kernel reassemble IPv4.
stray_traffic_and_fragments_are_counted_by_name() {
    start_network "$1" "$2" 1
    await_path
    send_zeros $((udp_port + 1)) 10
    send_zeros "$udp_port" 1201
    send_zeros "$udp_port" 2000
    eventually counters_are '.drop_other_port == 1 and .drop_oversize == 1 and .drop_fragment == 2'
    eventually all_is_accounted_for
}
cases_of stray_traffic_and_fragments_are_counted_by_name ipv{4,6},{af_xdp,tap}

test_a_missing_interface_is_an_error_that_names_the_device() {
    lay_network ipv4
    fails 1 "cannot use the device 'net_af_packet0'" \
        "${daemon_host[@]}" throngd --dev --listen "$listen" --device net_af_packet0,iface=nonesuch
}

run_cases "$@"
