#!/usr/bin/env bash
# throng-bench drill: clients outlive the simulation and the appliance.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

test_nobody_notices_more_than_a_pause_when_the_simulation_is_killed() {
    bench drill simulation --clients 20 --kills 2
    report_has '.kills == 2 and .second_kills == 1' '.verified_clients == 20 and .mismatches == 0' \
        '.rejoins == 0 and .calls_cut_off == 0' '.calls_made > 20 and .views_checked > 20' \
        '.kill_to_exact_ms.mean > .restart_to_restored_ms.mean'
}

test_all_rejoin_the_same_world_when_the_appliance_is_killed() {
    bench drill appliance --clients 20 --kills 2
    report_has '.kills == 2 and .rejoins >= 40' '.verified_clients == 20 and .mismatches == 0' \
        '.calls_cut_off > 0' '.kill_to_exact_ms.most >= .kill_to_noticed_ms.most'
}

test_each_check_fails_on_a_planted_fault() {
    local kind
    for kind in disconnected missing torn backwards lost_call doubled_call lost_owner_call \
        doubled_owner_call renamed other_world stale; do
        catches "$kind" drill simulation --clients 4 --kills 1
    done
}

test_bad_input_is_refused_by_name() {
    fails 2 "name a drill: simulation, appliance" throng-bench drill
    fails 2 "--rtt-ms is not for \`drill\`" throng-bench drill appliance --rtt-ms 1
    fails 2 "--kills is for \`drill\`" throng-bench live arena --kills 1
    fails 2 "a drill has nothing for the fault 'extra'" throng-bench drill simulation --fault extra
}

run_cases "$@"
