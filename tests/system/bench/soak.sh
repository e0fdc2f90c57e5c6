#!/usr/bin/env bash
# throng-bench soak: it passes when all is well, and each of its checks fails on a planted fault.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

# So short a run is all warm-up, and may grow more than a long one.
brief=(soak arena --clients 4 --tick-hz 10 --seconds 2 --growth-mib 8)

# leak_is_named WHAT PART: with that planted by leak.c, the soak fails and says PART.
leak_is_named() {
    fails 1 "$2" env "THRONG_LEAK=$1" "LD_PRELOAD=$build_dir/tests/system/bench/leak.so" \
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0" throng-bench "${brief[@]}"
}

test_a_sound_run_reports_its_memory_and_mbufs() {
    bench "${brief[@]}"
    report_has '.port == "memif" and .loss_percent == 5' '.mismatches == 0 and .mbufs_lost == 0' \
        '.verified_clients == 4' '.warm_up_s == 1 and .memory_cap_bytes == 1073741824' \
        '[.warm_bytes, .end_bytes, .peak_bytes | .appliance, .simulation, .swarm] | min > 100000'
}

# These mostly wait, so they run side by side.
test_growth_of_any_process_a_lost_mbuf_or_a_mismatch_fails_it() {
    local pid runs=()
    leak_is_named throngd "throngd grew by" &
    runs+=($!)
    leak_is_named simulation "the simulation grew by" &
    runs+=($!)
    leak_is_named swarm "the swarm grew by" &
    runs+=($!)
    leak_is_named mbuf "throngd lost 1 of its mbufs" &
    runs+=($!)
    catches torn "${brief[@]}"
    for pid in "${runs[@]}"; do
        wait "$pid"
    done
}

# ASan cannot run under the kernel's limit, so there it is the samples that hold the cap.
test_the_cap_binds() {
    local refusal="out of memory"
    ! grep -q libasan "$build_dir/bench/throng-bench" || refusal="the cap is 1 MiB"
    fails 1 "$refusal" throng-bench "${brief[@]}" --memory-mib 1
}

test_bad_input_is_refused_by_name() {
    fails 2 "--port is not for \`soak\`" throng-bench soak storm --port socket
    fails 2 "--seconds must be at least 2" throng-bench soak storm --seconds 1
    fails 2 "--memory-mib is for \`soak\`" throng-bench live storm --memory-mib 100
}

run_cases "$@"
