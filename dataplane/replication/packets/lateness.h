/*
 * How much of a round trip may be the shard's own doing, and so is no sign of a queue on the path.
 *
 * Acks wait in the RX ring while the shard does not poll. And while passes overrun, whatever is
 * behind holds up to a pass of packets. Neither can be told for one packet, so this is the worst
 * that has been seen lately.
 */
#pragma once

#include "protocol/base/common.h"

struct lateness {
    uint64_t polled_us;
    uint32_t us;
};

static inline void lateness_note(struct lateness *lateness, uint64_t late_us)
{
    lateness->us = (uint32_t)max_u64(lateness->us, min_u64(late_us, US_PER_S));
}

static inline void lateness_poll(struct lateness *lateness, uint64_t now_us)
{
    if (LIKELY(lateness->polled_us))
        lateness_note(lateness, now_us - lateness->polled_us);
    lateness->polled_us = now_us;
}

/* `busy_us` is the pass's length, unless it was paced. */
static inline void lateness_finish_pass(struct lateness *lateness, uint64_t busy_us,
                                        uint64_t tick_us)
{
    lateness->us -= lateness->us / 8;
    if (busy_us > tick_us)
        lateness_note(lateness, busy_us);
}
