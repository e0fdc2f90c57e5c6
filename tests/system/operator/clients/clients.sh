#!/usr/bin/env bash
# Looking at connections, and impairing them.

# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

# holds CONDITION COMMAND...: the objects that it prints, as a list, meet it.
holds() {
    throngctl "${@:2}" --json | jq -se "$1" >/dev/null
}

join() {
    throngctl client view "$2" --at 0,0,0
    start_watcher "$1" "$2"
    eventually holds '.[0].state == "playing"' client show "$2"
}

# Only a packet of state is timed, and not one that is acked together with a later keep-alive.
has_a_round_trip() {
    throngctl actor set "$2" health=$((RANDOM % 100))
    holds '.[0].rtt_ms > 0' client show "$1"
}

test_clients_are_listed_shown_and_explained() {
    start_daemon --shards 2
    local near far
    near=$(throngctl actor spawn /Game/Crate position=10,0,0 health=100)
    far=$(throngctl actor spawn /Game/Crate position=900,0,0 health=100)
    holds 'length == 0' client list
    join ann 7
    join bob 8
    throngctl client set 8 --space 3 --rate-bytes-per-s 5000

    holds 'map(.client_id) | sort == [7, 8]' client list
    holds 'map(.client_id) == [8]' client list --space 3
    holds 'length == 0' client list --saturated
    contains "$(throngctl client list)" 127.0.0.1:
    fails 4 "there is no shard 2" throngctl client list --shard 2
    eventually holds '.[0] | .limit_bytes_per_s == 5000 and .channels == 0' client show 8
    holds '.[0] | .channels == 1 and .position == [0, 0, 0]' client show 7
    fails 4 "client 9 is not connected" throngctl client show 9

    holds "map([.guid, .class, .state, .current]) == [[$near, \"/Game/Crate\", \"open\", true]]" \
        client channels 7
    holds '.[0] | .rule == "in_range" and .channel == "open" and .current and .weight == 2 and
        .last_sent_ms >= 0 and .last_acked_frame > 0' client why 7 "$near"
    holds '.[0] | .rule == "out_of_range" and .channel == "none" and .last_sent_ms == null' \
        client why 7 "$far"
    eventually has_a_round_trip 7 "$near"
}

# A shard answers with 64 at a time.
test_a_long_list_has_each_client_once() {
    throngctl key create --out key >/dev/null
    start_daemon --key-file key --shards 2 --max-connections 400 --tick-hz 5
    seq 200 >ids
    "$build_dir/bench/throng-bench" swarm ids --seconds 600 --appliance "$THRONG_RUN_DIR" \
        --key-file key >swarm.log 2>&1 &
    eventually status_is '.connections == 200'
    holds 'map(.client_id) | sort == [range(1; 201)]' client list
    holds "length == $(status_of '.shards[1].connections') and all(.shard == 1)" \
        client list --shard 1
    kill $!
    wait $! || true
}

test_an_impaired_client_misses_a_change_until_that_ends() {
    start_daemon
    local crate
    crate=$(throngctl actor spawn /Game/Crate position=10,0,0 health=100)
    join ann 7
    join bob 8
    fails 2 "or else --off" throngctl client impair 7
    fails 4 "client 9 is not connected" throngctl client impair 9 --loss 1
    holds '.[0].impairment | .loss_ratio == 1 and .delay_ms == 20' \
        client impair 7 --loss 100 --delay-ms 20

    throngctl actor set "$crate" health=40
    await_event bob '.properties.health == 40'
    eventually status_is '.counters.drop_impaired > 0'
    holds '.[0] | .channel == "open" and (.current | not)' client why 7 "$crate"
    same "$(events_of ann 'select(.event == "update")')" '[]'

    holds '.[0].impairment == null' client impair 7 --off
    await_event ann '.properties.health == 40'
}

run_cases "$@"
