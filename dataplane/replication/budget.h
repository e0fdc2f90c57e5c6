/* A connection's allowance of bytes on the wire: a token bucket. */
#pragma once

#include "protocol/base/common.h"

struct budget {
    uint64_t credit; /* in millionths of a byte, so that a microsecond's worth is whole */
    uint64_t filled_us;
    uint64_t rate_bytes_per_s;
};

struct allowance {
    uint64_t default_bytes_per_s;
    uint64_t most_bytes_per_s; /* under the egress limit */
    uint64_t saved_us;         /* how long a connection can save up for */
    uint64_t least_bytes;      /* that it can save: one full packet */
};

static inline void budget_cap(struct budget *budget, const struct allowance *allowance)
{
    uint64_t most =
        max_u64(budget->rate_bytes_per_s * allowance->saved_us, allowance->least_bytes * US_PER_S);
    budget->credit = min_u64(budget->credit, most);
}

/* To the least of the client's own, which with 0 is the default, its path's, and the shard's. */
static inline void budget_set_rate(struct budget *budget, const struct allowance *allowance,
                                   uint64_t own_bytes_per_s, uint64_t path_bytes_per_s)
{
    budget->rate_bytes_per_s =
        min_u64(own_bytes_per_s ? own_bytes_per_s : allowance->default_bytes_per_s,
                min_u64(path_bytes_per_s, allowance->most_bytes_per_s));
    budget_cap(budget, allowance);
}

static inline struct budget budget_full(const struct allowance *allowance, uint64_t now_us)
{
    struct budget budget = {UINT64_MAX, .filled_us = now_us};
    budget_set_rate(&budget, allowance, 0, UINT64_MAX);
    return budget;
}

static inline void budget_refill(struct budget *budget, const struct allowance *allowance,
                                 uint64_t now_us)
{
    budget->credit += min_u64(now_us - budget->filled_us, UINT32_MAX) * budget->rate_bytes_per_s;
    budget->filled_us = now_us;
    budget_cap(budget, allowance);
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
