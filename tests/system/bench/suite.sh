#!/usr/bin/env bash
# throng-bench suite, at its quick scale.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

results_have() {
    cp results/results.json report.json
    report_has "$@"
}

# plot_says NAME TEXT
plot_says() {
    contains "$(xmllint --xpath 'string(/*)' "results/$1.svg")" "$2"
}

test_parts_merge_into_one_file_from_which_all_can_be_drawn_again() {
    throng-bench suite --quick --only cost-arena,textbook-1000 >/dev/null 2>progress.log
    contains "$(<progress.log)" "[2/2] textbook --clients 10"
    plot_says latency "None of these runs"
    throng-bench suite --quick --only live-1000 >tables.md
    results_have '.version == 1 and .scale == "quick"' '.hardware | .cpus > 0 and .cpu != ""' \
        '.runs | keys == ["cost-arena", "live-1000", "textbook-1000"]' \
        'all(.runs[]; .tries[.best].report | .mismatches == 0 and .updates_checked > 0)' \
        'all(.bars[]; (.run == "cost-arena") == (.verdict | IN("met", "missed")))'
    plot_says cost "the textbook loop"
    plot_says clients "(projection)"
    plot_says latency "p99"
    contains "$(<tables.md)" "| \`cost arena --clients 100\` | × the floor | ≤ 2.5 |"

    mkdir again
    cp results/results.json again
    same "$(throng-bench suite --redraw --out again)" "$(<tables.md)"
    diff -r results again
    fails 1 "earlier results differ in 'scale'" throng-bench suite --only cost-1000
}

test_a_run_that_fails_is_recorded_and_the_rest_go_on() {
    cp "$build_dir/bench/throng-bench" .
    printf '#!/bin/sh\nexit 7\n' >throngd
    chmod +x throngd
    fails 1 "1 of the tries failed" ./throng-bench suite --quick \
        --only live-arena,textbook-1000,enet-1000
    results_have '.runs["live-arena"].tries[0].failed | contains("throngd exited with status 7")' \
        '.runs["textbook-1000"].tries[0].report.ns_per_client_tick > 0' \
        '.runs["enet-1000"].tries[0].skipped | contains("not installed")' \
        'all(.bars[]; (.run == "live-arena") == (.verdict == "failed"))'
}

test_a_drill_fills_its_column_of_the_survival_table() {
    throng-bench suite --quick --only drill-simulation >tables.md
    contains "$(<tables.md)" "| kills | 1 | – |"
    grep -qE '^\| ms from the kill until then \| [0-9,]+ \([0-9,]+\) \| – \|$' tables.md
}

test_every_client_of_enet_gets_every_packet() {
    command -v throng-bench-enet >/dev/null || skip "ENet is not installed"
    throng-bench-enet --clients 10 >report.json
    report_has '.packets_checked == 10 * (4 + 5 * 32)' '.datagram_bytes > .payload_bytes'
}

test_bad_input_is_refused_by_name() {
    fails 2 "no part or run 'circus'" throng-bench suite --only cost,circus
    fails 2 "--only names a part" throng-bench suite cost
    fails 2 "--redraw runs nothing" throng-bench suite --redraw --peers
    fails 2 "--shards is not for \`textbook\`" throng-bench textbook --shards 2
    fails 1 "cannot read the results in nowhere" throng-bench suite --redraw --out nowhere
    echo '{"version": 2, "runs": {}}' >results.json
    fails 1 "results of version 1" throng-bench suite --redraw --out .
}

run_cases "$@"
