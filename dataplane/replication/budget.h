/* A connection's allowance of bytes on the wire: a token bucket. */
#pragma once

#include "protocol/base/common.h"

struct budget {
    uint64_t credit; /* in millionths of a byte, so that a microsecond's worth is whole */
    uint64_t filled_us;
};

struct allowance {
    uint64_t rate_bytes_per_s;
    uint64_t most_bytes; /* that can be saved: never less than one full packet */
};

static inline struct budget budget_full(const struct allowance *allowance, uint64_t now_us)
{
    return (struct budget){allowance->most_bytes * US_PER_S, now_us};
}

static inline void budget_refill(struct budget *budget, const struct allowance *allowance,
                                 uint64_t now_us)
{
    uint64_t earned = min_u64(now_us - budget->filled_us, UINT32_MAX) * allowance->rate_bytes_per_s;
    budget->credit = min_u64(budget->credit + earned, allowance->most_bytes * US_PER_S);
    budget->filled_us = now_us;
}

static inline size_t budget_bytes(const struct budget *budget)
{
    return budget->credit / US_PER_S;
}

static inline void budget_spend(struct budget *budget, size_t bytes)
{
    assert(bytes * US_PER_S <= budget->credit);
    budget->credit -= bytes * US_PER_S;
}
