#!/usr/bin/env bash
# A real client's address changes under it, as when a phone leaves one network for another.

# shellcheck source=tests/system/network/lib.sh
source "$(dirname "$0")/lib.sh"

# move_home NUMBER: the old address is gone, so only what is sent to the new one arrives.
move_home() {
    ip -n home address delete "$home_ip/$prefix_bits" dev eth
    home_ip=$home_prefix$1
    route_home
}

# a_client_that_moves_keeps_its_connection FAMILY KIND
a_client_that_moves_keeps_its_connection() {
    local player forwarded moves=0
    start_network "$1" "$2" 3
    player=$(throngctl actor spawn /Game/Player --owner 1)
    join 1
    forwarded=$(status_of .counters.forwarded)
    # On until a datagram has also come in at a shard that does not have the connection.
    until ((moves >= 8)) && counters_are ".forwarded > $forwarded"; do
        ((++moves < 60)) || fail "every address led to the connection's own shard"
        move_home $((100 + moves))
        throngctl actor call "$player" hurt "damage=$moves"
        change_reaches 1
    done
    await_event client1 ".event == \"call\" and .args.damage == $moves"
    same "$(events_of client1 'select(.event == "call").args.damage')" "[$(seq -s, "$moves")]"
    same "$(events_of client1 '.event | select(endswith("connected"))')" '["connected"]'
    counters_are ".address_changes == $moves"
    status_is '.connections == 1 and .control.joins == 1'
}
# Not af_xdp: with its one queue, every address leads to the same shard.
cases_of a_client_that_moves_keeps_its_connection ipv4,af_packet ipv6,tap ipv{4,6},sockets

run_cases "$@"
