#!/usr/bin/env bash
# A cluster's parts are killed and frozen under its clients.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/../bench/lib.sh"

# An edge is killed and starts late, the origin is killed, NATS restarts, and an edge is frozen.
# After each, a spent token is tried at both other appliances.
test_every_client_ends_exact_and_no_call_is_lost_after_each_fault_in_turn() {
    bench drill cluster --clients 120 --kills 1 --seconds 10 --tick-hz 10
    drill_was_flawless 120
    # Only the 40 of each dead appliance rejoin: once elsewhere, and once at home.
    report_has '.rejoins == 2 * 2 * 40' '.slow_consumers > 0 and .gaps > 0' '.twins_denied == 4 * 2'
}

test_the_same_while_two_simulations_hand_over_under_loss() {
    bench drill cluster --clients 60 --kills 1 --seconds 1 --tick-hz 20 --simulations 2 --loss 2
    drill_was_flawless 60
    report_has '.rejoins >= 2 * 2 * 20 and .hand_overs > 60'
}

run_cases "$@"
