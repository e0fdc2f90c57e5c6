#!/usr/bin/env bash
# Two simulations share the players of a drill, and hand them back and forth.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/../bench/lib.sh"

test_a_thousand_moving_actors_change_hands_under_loss_and_no_client_notices() {
    bench drill handover --edges 1 --clients 1000 --kills 1 --loss 5 --tick-hz 5
    drill_was_flawless 1000
    report_has '.hand_overs >= 2000 and .packets_lost > 100 and .rejoins == 0'
}

test_a_despawn_or_a_call_that_goes_astray_is_caught() {
    local kind
    for kind in missing torn lost_call; do
        catches "$kind" drill handover --clients 4 --kills 1
    done
}

run_cases "$@"
