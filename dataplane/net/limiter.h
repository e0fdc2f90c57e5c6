/* A rate that any threads share, without a lock. Refusing writes nothing, so a flood is cheap. */
#pragma once

#include <stdatomic.h>

#include "protocol/base/common.h"

enum {
    LIMITER_BURST_US = 100 * US_PER_MS /* so much of an unused rate is kept */
};

struct limiter {
    uint32_t per_s;               /* up to US_PER_S */
    _Atomic uint64_t spent_to_us; /* when the rate has paid for all that was let through */
};

static inline bool limiter_take(struct limiter *limiter, uint64_t now_us)
{
    uint64_t spent_to_us = atomic_load_explicit(&limiter->spent_to_us, memory_order_relaxed);
    do {
        if (!limiter->per_s || spent_to_us >= now_us + LIMITER_BURST_US)
            return false;
    } while (
        !atomic_compare_exchange_weak(&limiter->spent_to_us, &spent_to_us,
                                      max_u64(spent_to_us, now_us) + US_PER_S / limiter->per_s));
    return true;
}
