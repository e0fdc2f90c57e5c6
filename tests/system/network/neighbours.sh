#!/usr/bin/env bash
# On a DPDK device the appliance is its own network stack. The kernel, ping and arping judge it.

# shellcheck source=tests/system/network/capture.sh
source "$(dirname "$0")/capture.sh"
PATH=$build_dir/tests/system/network:$PATH

# answers_ping HOST IP [FLAG...]
answers_ping() {
    on "$1" ping -n -c 3 -i 0.05 -w "$patience_s" "${@:3}" "$2" >ping.log
    ! grep -E 'wrong data|BAD CHECKSUM|DUP|truncated' ping.log
}

# router_knows MAC: as the appliance's.
router_knows() {
    [[ $(ip -n router neighbour show "$appliance_ip") == *"lladdr $1"* ]]
}

# Addresses ----------------------------------------------------------------------------------------

test_arping_finds_it_and_finds_its_address_taken() {
    local mac
    start_network ipv4 af_packet 1
    mac=$(mac_of appliance wire)
    # The first request is a broadcast, and the second goes to the MAC that answered.
    eventually on router arping -I lan -c 2 "$appliance_ip" >arping.log
    contains "$(<arping.log)" "[${mac^^}]"
    on router arping -I lan -D -w "$patience_s" "$appliance_ip" >arping.log || true
    contains "$(<arping.log)" "[${mac^^}]"
    fails 1 "" ip netns exec router arping -I lan -c 1 -w 1 "${lan_prefix}11"
}

its_announcement_replaces_the_mac_of_a_predecessor() {
    lay_network "$1"
    plug_in af_packet
    ip -n router neighbour add "$appliance_ip" dev lan lladdr 02:00:00:00:00:99 nud stale
    start_appliance
    eventually router_knows "$(mac_of appliance wire)"
    counters_are '.arp_handled + .ndp_handled == 0' # nobody asked
}
cases_of its_announcement_replaces_the_mac_of_a_predecessor ipv{4,6}

test_one_port_serves_both_families() {
    lay_network ipv4
    plug_in af_packet
    choose_addresses ipv6
    bring_up router lan "$gateway_ip"
    route_home
    start_appliance --also-listen "$listen" --gateway "192.0.2.1,$gateway_ip"
    await_path
    join 1
    # The token's first address is now out of reach, so the next client falls back on the second.
    ip -n home -4 route delete default
    throngctl client view 2 --at 0,0,0
    throngctl token create --client-id 2 --timeout 3 --out second.token >/dev/null
    "${watcher_host[@]}" throngctl watch --token second.token --json >second.events &
    await_event second '.event == "spawn"'
}

# The gateway --------------------------------------------------------------------------------------

# As under VRRP, the gateway's MAC is not the one that the router's frames come from.
add_virtual_gateway() {
    gateway_ip=${lan_prefix}2
    set_kernel router ipv4/conf/all/arp_ignore 1
    ip -n router link add virtual link lan address 02:00:00:00:00:01 up type macvlan ||
        not_allowed "this kernel has no macvlan"
    ip -n router address add "$gateway_ip" dev virtual
}

# follows_the_gateway_to MAC: every shard does, though no frame of a client comes from there.
follows_the_gateway_to() {
    eventually has_logged "gateway $gateway_ip is at $1"
    change_reaches "${clients[@]}"
    start_capture
    change_reaches "${clients[@]}"
    stop_capture
    same "$(dissect "udp.srcport == $udp_port" eth.dst | sort -u)" "$1"
}

a_gateway_that_changes_its_mac_is_followed() {
    local refresh_s=1
    lay_network "$1"
    plug_in af_packet 3
    add_virtual_gateway
    if [[ $2 == announced ]]; then
        refresh_s=600
        set_kernel router ipv4/conf/virtual/arp_notify 1
        set_kernel router ipv6/conf/virtual/ndisc_notify 1
    fi
    start_appliance --gateway "$gateway_ip" --gateway-refresh-s "$refresh_s"
    eventually has_logged "gateway $gateway_ip is at 02:00:00:00:00:01"
    join_every_shard
    ip -n router link set virtual address 02:00:00:00:00:02
    follows_the_gateway_to 02:00:00:00:00:02
}
cases_of a_gateway_that_changes_its_mac_is_followed ipv{4,6},{announced,silently}

test_a_gateway_that_is_not_there_is_reported_and_clients_are_served() {
    start_network ipv4 af_packet 1 --gateway 192.0.2.2
    eventually has_logged "gateway 192.0.2.2 does not answer"
    join 1
}

# Ping ---------------------------------------------------------------------------------------------

ping_is_answered_at_every_size() {
    local most=1472
    [[ $1 == ipv4 ]] || most=1452
    start_network "$1" af_packet 1
    await_path
    start_capture
    answers_ping home "$appliance_ip" -s 0
    answers_ping home "$appliance_ip" -s 57
    answers_ping router "$appliance_ip" -s "$most"
    stop_capture
    capture_is_clean
}
cases_of ping_is_answered_at_every_size ipv{4,6}

ping_is_limited() {
    local began=$SECONDS answered
    start_network "$1" af_packet 1 --pings-per-s 2
    await_path
    on home ping -n -c 100 -l 100 -W 0.2 "$appliance_ip" >ping.log || true
    eventually counters_are '.ping_handled + .drop_over_rate >= 101'
    answered=$(status_of .counters.ping_handled)
    ((answered <= 1 + 2 * (SECONDS - began + 1))) || fail "$answered pings were answered"
    await_path
}
cases_of ping_is_limited ipv{4,6}

# The link -----------------------------------------------------------------------------------------

pull_cable() {
    : >daemon.log
    ip -n router link set lan down
    eventually has_logged "link is down"
}

restore_cable() {
    : >daemon.log
    bring_up router lan "$gateway_ip"
    eventually has_logged "link is up"
}

clients_outlast_a_pulled_cable() {
    start_network "$1" "$2" 1
    join 1
    pull_cable
    throngctl actor set "$crate" health=1
    restore_cable
    await_event client1 '.event == "update" and .properties.health == 1'
    join 2
}
cases_of clients_outlast_a_pulled_cable ipv4,{af_xdp,tap} ipv6,af_packet

has_received() {
    (($(ip -n router -json -stats link show lan | jq '.[0].stats64.rx.packets') >= $1))
}

a_link_that_comes_back_is_logged_and_announced_on() {
    local frames=3 # the announcements of the start, which on IPv6 each have an MLD report
    [[ $1 == ipv4 ]] || frames=6
    start_network "$1" "$2" 1
    eventually has_received "$frames"
    # The router sends nothing, so an entry can only come from an announcement.
    set_kernel router ipv4/conf/lan/arp_accept 1
    [[ $1 == ipv4 ]] || set_kernel router ipv6/conf/lan/accept_untracked_na 1 ||
        not_allowed "this kernel is older than 5.19"
    pull_cable
    same "$(ip -n router neighbour show "$appliance_ip")" ""
    restore_cable
    eventually router_knows ""
}
cases_of a_link_that_comes_back_is_logged_and_announced_on ipv4,{af_xdp,tap} ipv6,af_packet

# VLANs --------------------------------------------------------------------------------------------

# start_trunk VLAN: moves the router's address onto it.
start_trunk() {
    ip -n router address flush dev lan
    ip -n router tuntap add "vlan$1" mode tap || not_allowed "/dev/net/tun is not allowed"
    ip netns exec router trunk lan "$1" "vlan$1" 2>>trunk.log &
    bring_up router "vlan$1" "$gateway_ip"
}

# has_refused COUNT: a ping goes unanswered, and more frames than that were of another VLAN.
has_refused() {
    fails 1 "" ip netns exec router ping -n -c 1 -W 0.1 "$appliance_ip"
    counters_are ".drop_vlan > $1"
}

it_lives_on_its_vlan_and_no_other() {
    lay_network "$1"
    plug_in "$2"
    start_appliance --vlan 1234 --gateway "$gateway_ip"
    eventually has_refused 0
    start_trunk 1235
    eventually has_refused "$(status_of .counters.drop_vlan)"
    counters_are '.arp_handled + .ndp_handled + .ping_handled == 0'
    ip -n router link delete vlan1235

    start_trunk 1234
    await_path
    start_capture
    answers_ping home "$appliance_ip" -s 1452
    join 1
    change_reaches 1
    eventually has_logged "gateway $gateway_ip is at $(mac_of router vlan1234)"
    stop_capture
    capture_is_clean
    same "$(dissect "eth.src == $(mac_of appliance wire)" vlan.id | sort -u)" 1234
}
cases_of it_lives_on_its_vlan_and_no_other ipv4,af_packet ipv6,af_xdp

run_cases "$@"
