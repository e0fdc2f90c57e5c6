#!/usr/bin/env bash
# A client in the middle of the arena, behind a link that is too slow for all that it can see.

# shellcheck source=tests/system/network/lib.sh
source "$(dirname "$0")/lib.sh"
PATH=$build_dir/bench:$PATH

link_kbit=128
measure_s=${THRONG_MEASURE_S:-10}
# These players fill a square of 376 m, and the 150 m around its middle hold 100 of them.
players=200
middle=188,188,0

# The swarm runs beside the appliance. Sets $simulation to the pid of what moves the players.
start_arena() {
    throngctl key create --out key >/dev/null
    start_network ipv4 sockets 1 --key-file key --max-connections 256
    TMPDIR=$PWD "${daemon_host[@]}" throng-bench live arena --clients "$players" --seconds 600 \
        --appliance "$THRONG_RUN_DIR" --key-file key >bench.log 2>&1 &
    eventually status_is ".connections == $players and .actors == $players"
    read -r simulation _ <"/proc/$!/task/$!/children" || true
}

# watch_the_middle NAME CLIENT
watch_the_middle() {
    throngctl client view "$2" --at "$middle"
    start_watcher "$1" "$2"
}

# Prints the time in µs and the state of the link's queue, 50 times a second at most.
sample_link() {
    while sleep 0.02; do
        echo "[${EPOCHREALTIME//[!0-9]/}, $(tc -n router -stats -json qdisc show dev wan)]"
    done
}

# What the samples say, from the first that saw traffic. A kbit/s is a bit a millisecond.
summarise_link() {
    jq -sc --argjson kbit "$link_kbit" '
        def delays: map(.backlog * 8 / $kbit | round) | sort |
            {median: .[length / 2 | floor], p90: .[length * 0.9 | floor], max: last};
        map(.[1][0] + {s: (.[0] / 1e6)} | select(.bytes > 0)) | first.s as $start | {
            delay_ms: delays,
            first_2_s: (map(select(.s < $start + 2)) | delays),
            later: (map(select(.s >= $start + 2)) | delays),
            kbit: ((last.bytes - first.bytes) * 8 / 1000 / (last.s - $start) | round),
            drops: last.drops
        }' link.samples
}

# replicas_of NAME: what its events add up to.
replicas_of() {
    jq -ncS 'reduce (inputs | select(.guid)) as $e ({}; "\($e.guid)" as $guid |
        if $e.event == "despawn" then del(.[$guid]) else .[$guid] += $e.properties end)' "$1.events"
}

hold_the_same() {
    local one other
    one=$(replicas_of "$1") && other=$(replicas_of "$2") && [[ $one == "$other" ]]
}

test_a_client_behind_a_slow_link_converges_and_keeps_the_queue_short() {
    local sampler link
    start_arena
    watcher_host=("${daemon_host[@]}")
    watch_the_middle near 1000

    # Only the appliance's datagrams cross the link, and its queue has room for 8 s of them.
    set_kernel router ipv6/conf/wan/disable_ipv6 1
    tc -n router qdisc add dev wan root tbf rate "${link_kbit}kbit" burst 1600 limit 128000 ||
        not_allowed "this kernel has no tbf"
    sample_link >link.samples &
    sampler=$!
    watcher_host=(ip netns exec home)
    watch_the_middle far 1001
    sleep "$measure_s"
    kill "$sampler"
    link=$(summarise_link)
    note "behind $link_kbit kbit/s: $link"
    eventually counters_are '.slowdowns > 0 and .saturated > 0'

    freeze "$simulation"
    eventually hold_the_same near far
    (($(replicas_of far | jq length) >= 70)) || fail "it holds too few: $(replicas_of far)"
    status_is ".connections == $players + 2"

    # A shard that stalls allows for that in the round trips, so a busy machine can add to a peak.
    jq -e '.first_2_s.p90 < 200 and .delay_ms.p90 < 200 and .delay_ms.max < 1000 and .drops == 0' \
        <<<"$link" || fail "the queue is too long"
}

run_cases "$@"
