#!/usr/bin/env bash
# An origin and two edges serve their clients, and throng-bench says what that costs.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/../bench/lib.sh"

test_the_bytes_on_nats_are_what_the_server_counts_and_each_frame_is_timed_to_each_edge() {
    live arena --edges 2 --clients 90 --seconds 1
    report_has '.verified_clients == 90 and .mismatches == 0 and .edges == 2' \
        '.edge_adds_ms | 0 < .p50 and .p50 <= .p99' \
        '.edge_frames_timed > 0' \
        '.nats_bytes_per_frame > .actors' '.control_ns_per_frame | .origin > 0 and .edge > 0' \
        '.nats_bytes | .frames < .server_in and .server_in <= .published' \
        '.nats_bytes | .frames > .published / 4 and .server_out > 2 * .frames'
}

# Sets $cast to the pids of nats-server, the origin, the edge, the simulation and the swarm.
has_all_five() {
    read -ra cast <"/proc/$1/task/$1/children" || true
    ((${#cast[@]} == 5))
}

# Storm's joins take 2 s, and the edge's come last.
test_a_client_tries_again_when_its_edge_has_waited_too_long_for_the_origin() {
    local run cast denials
    throng-bench live storm --edges 1 --clients 8 --seconds 0.1 --json >report.json &
    run=$!
    eventually has_all_five "$run"
    freeze "${cast[0]}"
    THRONG_RUN_DIR=$(sed -zn 's/^THRONG_RUN_DIR=//p' "/proc/${cast[2]}/environ" | tr -d '\0')
    eventually status_is '.control.joins_denied > 0 or .connections == 4'
    denials=$(status_of .control.joins_denied)
    kill -CONT "${cast[0]}"
    exits_with 0 "$run"
    report_has '.verified_clients == 8 and .mismatches == 0'
    ((denials)) || skip "all had joined before NATS was frozen"
}

test_the_standard_set_has_a_table_for_an_edge() {
    throng-bench suite --quick --only edge-latency >tables.md
    grep -qE '^\| .live arena --edges=1 [^|]*[^ |]( \| -?[0-9][0-9.,e-]*){8} \|$' tables.md
}

test_bad_input_is_refused_by_name() {
    fails 2 "--port does not go with --edges" throng-bench live arena --edges 1 --port memif
    fails 2 "--edges is for \`live\` and \`drill\`" throng-bench cost arena --edges 1
    fails 2 "try \`drill origin\`" throng-bench drill appliance --edges 1
    fails 2 "--edges must be at least 1" throng-bench drill nats --edges 0
    fails 2 "--seconds is for a drill that freezes" throng-bench drill edge --seconds 1
    fails 2 "3 appliances need at least as many clients" throng-bench drill edge --clients 2
    fails 2 "nothing for the fault 'uncut'" throng-bench drill nats --fault uncut
}

run_cases "$@"
