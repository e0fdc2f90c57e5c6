/*
 * World time: which moment the values of a frame are of. It is told on the appliance's clock, so it
 * outlives every source, and it never runs backwards.
 *
 * A source's stamps are moved onto that clock by the least delay that its commits have had lately.
 * So frames are spaced as they were stamped, however unevenly they arrive.
 *
 * A frame has one time for all of its actors, so one source *leads*: the first that stamps, until
 * it has not for a second. While it commits, the commits of others leave the time as it is.
 */
#pragma once

#include "protocol/base/common.h"

/* All zero is a world without a commit. */
struct timekeeper {
    uint64_t time_us;
    uint32_t leader;    /* a source's number, or 0 */
    uint64_t led_us;    /* when its last stamp came */
    uint64_t offset_us; /* from its stamps to world time, modulo 2^64 */
    uint64_t owed_us;   /* still to be added to that, little by little */
    uint64_t least_late_us, round_began_us;
};

struct commit_time {
    uint32_t source;
    bool is_stamped;
    uint64_t stamp_us;
};

/* Moves `time_us` on to that of a commit which is applied now. */
void timekeeper_note(struct timekeeper *keeper, struct commit_time commit, uint64_t tick_us,
                     uint64_t now_us);
