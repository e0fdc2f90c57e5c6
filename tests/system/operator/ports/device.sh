#!/usr/bin/env bash
# The port's commands on a DPDK device, with the kernel's stack as its gateway.

# shellcheck source=tests/system/network/lib.sh
source "$(dirname "$0")/../../network/lib.sh"
# shellcheck source=tests/system/operator/ports/lib.sh
source "$(dirname "$0")/lib.sh"

test_a_sound_port_of_both_families_is_shown_and_passes() {
    lay_network ipv4
    plug_in af_packet 2
    choose_addresses ipv6
    bring_up router lan "$gateway_ip"
    bring_up router lan fe80::1
    start_appliance --also-listen "$listen" --gateway 192.0.2.1,fe80::1
    join 1
    local mac
    mac=$(mac_of router lan)
    eventually port_is "(.gateways | map([.gateway, .state, .mac])) ==
        [[\"192.0.2.1\", \"known\", \"$mac\"], [\"fe80::1\", \"known\", \"$mac\"]]"
    holds show.log ".kind == \"dpdk\" and .driver == \"net_af_packet\" and .link == \"up\" and
        .mac == \"$(mac_of appliance wire)\" and .also_listen == \"$listen\" and .steering and
        .counters.rx_packets > 0 and (.queues | map(.queue) == [0, 1]) and
        any(.queues[]; .buffers_in_use > 0) and (has(\"xstats\") | not)"
    throngctl port show --all --json >all.log
    holds all.log '.xstats.rx_good_packets > 0'

    begin_capture port
    tested 0
    end_capture
    holds checks.log 'map_values(select(.verdict != "pass")) | keys == ["rss", "spread"]'
    verdict_is ipv4_gateway pass "192.0.2.1 answered ARP with $mac in"
    verdict_is ipv6_gateway pass "fe80::1 answered NDP with $mac in"
    verdict_is ipv6_tx_checksum pass "from software"
    holds port.log '.made_up_headers == false'
    dissect port "$udp_port"
    holds port.frames 'map(.protocols | split(":")[2:5] | join(":")) |
        contains(["arp", "ip:icmp:ip", "ipv6:icmpv6:ipv6", "ip:udp:data"])'
    eventually all_is_accounted_for
}

test_each_fault_fails_its_check() {
    start_network ipv4 af_packet 1 --gateway 192.0.2.1
    set_kernel router ipv4/icmp_ratelimit 0
    set_kernel router ipv4/icmp_echo_ignore_all 1
    tested 0
    verdict_is ipv4_echo "not tested" "ignores pings"
    verdict_is rx_checksum "not tested" "no datagram"

    on router ethtool --offload lan tx on >/dev/null
    on router bash -c "echo unfinished >/dev/udp/$appliance_ip/$udp_port"
    eventually counters_are '.drop_udp_checksum == 1'
    ip -n router route add blackhole "$appliance_ip"
    tested 1
    verdict_is ipv4_gateway pass "answered ARP"
    verdict_is ipv4_echo fail "neither pings nor UDP"
    verdict_is ipv4_tx_checksum "not tested" "no ICMP error"
    verdict_is rx_checksum fail "1 of 1 were bad"

    # The MAC is still known, but the test asks afresh.
    ip -n router link set lan down
    eventually port_is '.link == "down" and .gateways[0].state == "known"'
    throngctl port test >report.log 2>&1 && fail "the test passed"
    contains "$(<report.log)" "192.0.2.1 did not answer ARP"
    contains "$(<report.log)" "link: Check the cable"
    contains "$(<report.log)" "the port failed: link, ipv4_gateway, rx_checksum"
}

test_a_capture_follows_a_client_across_addresses_and_shards() {
    local forwarded moves=0
    start_network ipv4 af_packet 3
    join 1
    begin_capture client --client 1
    watcher_host=(ip netns exec router)
    join 2
    forwarded=$(status_of .counters.forwarded)
    until ((moves >= 2)) && counters_are ".forwarded > $forwarded"; do
        ((++moves < 60)) || fail "every address led to the connection's own shard"
        ip -n home address delete "$home_ip/$prefix_bits" dev eth
        home_ip=$home_prefix$((100 + moves))
        route_home
        change_reaches 1
    done
    end_capture
    dissect client "$udp_port"
    holds client.frames "(map(.data[:16]) | unique | length) == 1 and
        (map(.from) | unique - [\"${home_prefix}10\"]) ==
        ([\"$appliance_ip\", \"$home_prefix\\(range(101; 101 + $moves))\"] | sort)"
}

run_cases "$@"
