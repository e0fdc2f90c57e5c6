#!/usr/bin/env bash
# throng-bench live on af_packet and af_xdp, over a veth pair in the run's own namespace.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

not_allowed() {
    [[ ${CI:-} != true ]] || fail "CI must allow this test, but: $*"
    skip "$@"
}

what_a_run_could_leave() {
    cut -d: -f1 /proc/net/dev
    grep -w bpf /proc/self/mounts || true
    ls -A tmp
}

# serves_and_leaves_nothing PORT
serves_and_leaves_nothing() {
    local before
    mkdir tmp
    before=$(what_a_run_could_leave)
    TMPDIR=$PWD/tmp live arena --clients 20 --shards 2 --seconds 0.3 --port "$1"
    report_has ".port == \"$1\"" '.verified_clients == 20' '.mismatches == 0' '.served_ratio > 0'
    same "$(what_a_run_could_leave)" "$before"
}

test_af_packet() {
    unshare --net --map-root-user true || not_allowed "no namespaces"
    serves_and_leaves_nothing af_packet
}

test_af_xdp() {
    { ((EUID == 0)) && unshare --net --mount true; } || not_allowed "af_xdp needs root"
    # DPDK 22.11.11 miscounts a UMEM's users when it closes the device, and never frees it.
    echo leak:xsk_umem__create >leaks.supp
    export LSAN_OPTIONS=suppressions=$PWD/leaks.supp:print_suppressions=0
    serves_and_leaves_nothing af_xdp
}

test_without_the_privilege_a_run_says_so_and_the_suite_skips_it() {
    local humble=()
    ((EUID != 0)) || humble=(setpriv --bounding-set -sys_admin --inh-caps -sys_admin)
    fails 1 "af_xdp needs root" "${humble[@]}" throng-bench live arena --clients 5 --port af_xdp
    "${humble[@]}" throng-bench suite --quick --only port-af_xdp >tables.md
    contains "$(<tables.md)" "| skipped | af_xdp needs root"
}

run_cases "$@"
