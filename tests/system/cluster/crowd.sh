#!/usr/bin/env bash
# A cluster under a load that needs the machine's CPUs to itself.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/../bench/lib.sh"

test_an_origin_and_two_edges_serve_2000_clients() {
    bench drill handover --edges 2 --clients 2000 --kills 1 --tick-hz 5
    drill_was_flawless 2000
    report_has '.edges == 2 and .rejoins == 0'
}

run_cases "$@"
