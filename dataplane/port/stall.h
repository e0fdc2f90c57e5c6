/* How long a port keeps packets that its device will not take. */
#pragma once

#include "protocol/base/common.h"

enum {
    STALL_LIMIT_US = 100 * US_PER_MS
};

/* All zero while the device takes packets. */
struct stall {
    uint64_t deadline_us;
};

static inline void stall_end(struct stall *stall)
{
    stall->deadline_us = 0;
}

/* Call it while packets are left over. True once the device has taken none for the limit. */
static inline bool stall_expired(struct stall *stall, uint64_t now_us)
{
    if (!stall->deadline_us)
        stall->deadline_us = now_us + STALL_LIMIT_US;
    return now_us >= stall->deadline_us;
}
