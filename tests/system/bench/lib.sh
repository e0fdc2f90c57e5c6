# shellcheck shell=bash
# What the tests of throng-bench share. They run it small, and assert no speed.

# shellcheck source=tests/system/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
PATH=$build_dir/bench:$PATH
patience_s=120

# bench WORD...: a run that must succeed. Its report is in report.json, and is all that it printed.
bench() {
    throng-bench "$@" --json >report.json
    same "$(jq -s length report.json)" 1
}

live() {
    bench live "$@"
}

# report_has CONDITION...
report_has() {
    local condition
    for condition; do
        jq -e "$condition" report.json >/dev/null || fail "not $condition: $(<report.json)"
    done
}

# drill_was_flawless CLIENTS
drill_was_flawless() {
    report_has ".verified_clients == $1 and .mismatches == 0" \
        ".calls_made > $1 and .owner_calls > $1 and .views_checked > $1"
}

# catches KIND WORD...: with that fault the run fails, and names it.
catches() {
    local kind=$1 status=0
    shift
    throng-bench "$@" --fault "$kind" --json >report.json 2>bench.log || status=$?
    same "$status" 1
    contains "$(<bench.log)" "first $kind"
    report_has ".mismatches_by_kind.$kind > 0" ".verified_clients < .clients"
}
