#!/usr/bin/env bash
# Each check of a cluster's drills fails on a planted fault. Those that need no edge
# are in bench/survival.sh.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/../bench/lib.sh"

test_what_goes_wrong_at_an_edge_that_survives_is_caught() {
    local kind
    for kind in disconnected lost_owner_call; do
        catches "$kind" drill nats --edges 1 --clients 4 --kills 1
    done
}

test_a_player_that_rejoins_and_does_not_own_its_actor_is_caught() {
    catches disowned drill edge --edges 1 --clients 4 --kills 1
}

test_a_token_that_a_second_appliance_takes_is_caught() {
    catches reused_token drill handover --edges 1 --clients 4 --kills 1
}

test_a_freeze_that_nats_sits_out_does_not_count() {
    fails 1 "did not cut the frozen edge" \
        throng-bench drill freeze --edges 1 --clients 4 --kills 1 --fault uncut
}

run_cases "$@"
