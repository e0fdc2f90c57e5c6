#!/usr/bin/env bash
# The figures in the README and the docs are those of the suite's results.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

copy_docs() {
    mkdir "$1"
    cp -r "$source_dir/README.md" "$source_dir/docs" "$1"
}

redraw() {
    throng-bench suite --redraw --out "$1/docs/performance" >/dev/null
}

test_the_pages_and_plots_are_what_the_committed_results_make() {
    copy_docs committed
    copy_docs made
    redraw made
    diff -ru committed made || fail "run: ./run bench --redraw --out docs/performance"
}

test_every_page_with_a_block_is_listed() {
    local listed
    listed=$(cd "$source_dir/docs/performance" && xargs realpath <pages.txt | sort)
    same "$(grep -rl '^<!-- suite:' "$source_dir/README.md" "$source_dir/docs" | sort)" "$listed"
}

test_other_results_change_the_blocks_and_nothing_else() {
    copy_docs made
    jq '.runs["live-largest"].tries +=
        [{clients: 123456, report: {served_ratio: 1, updates_per_client_tick: 99}}]' \
        "$source_dir/docs/performance/results.json" >made/docs/performance/results.json
    redraw made
    contains "$(<made/README.md)" "held **123,456 encrypted clients"
    contains "$(<made/README.md)" "No larger count was tried."
    local page prose='/^<!-- suite:/,/^<!-- suite: end/d'
    for page in README.md docs/performance.md docs/scaling.md; do
        same "$(sed "$prose" "made/$page")" "$(sed "$prose" "$source_dir/$page")"
    done
}

test_a_bad_page_is_refused_before_any_run_and_left_as_it_was() {
    mkdir results
    echo ../page.md >results/pages.txt
    fails 1 "cannot read results/../page.md, which pages.txt lists" throng-bench suite
    printf '%s\n' before '<!-- suite: circus -->' '<!-- suite: end -->' >page.md
    fails 1 "page.md: line 2 names no block" throng-bench suite
    printf '%s\n' '<!-- suite: cost -->' prose '<!-- suite: bars -->' '<!-- suite: end -->' >page.md
    cp page.md was.md
    fails 1 "the block at line 1 lacks '<!-- suite: end -->'" throng-bench suite
    fails 1 "--quick's figures mean nothing" throng-bench suite --quick
    cmp page.md was.md
    same "$(echo page* results/*)" "page.md results/pages.txt"
}

run_cases "$@"
