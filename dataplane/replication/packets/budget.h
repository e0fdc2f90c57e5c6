/*
 * A connection's allowance of bytes on the wire: two token buckets, which both pay for each byte.
 * Its own rate is a promise. Its path's is a guess, so that bucket may be overdrawn by a loan.
 */
#pragma once

#include "protocol/base/common.h"

/* Credit is in millionths of a byte, so that a microsecond's worth is whole. */
struct budget {
    int64_t credit, path_credit;
    uint64_t filled_us;
    uint32_t rate_bytes_per_s, path_bytes_per_s;
    int64_t loan; /* 0 outside a tick */
};

struct allowance {
    uint64_t default_bytes_per_s;
    uint64_t most_bytes_per_s; /* under the egress limit */
    uint64_t saved_us;         /* how long a connection can save up for */
    uint64_t least_bytes;      /* that it can save: one full packet */
};

static inline int64_t credit_most(const struct allowance *allowance, uint64_t bytes_per_s)
{
    return (int64_t)max_u64(bytes_per_s * allowance->saved_us, allowance->least_bytes * US_PER_S);
}

static inline int64_t credit_least(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static inline void budget_cap(struct budget *budget, const struct allowance *allowance)
{
    budget->credit = credit_least(budget->credit, credit_most(allowance, budget->rate_bytes_per_s));
    budget->path_credit =
        credit_least(budget->path_credit, credit_most(allowance, budget->path_bytes_per_s));
}

/* The client's own rate, which with 0 is the default, is held to the shard's most. */
static inline void budget_set_rate(struct budget *budget, const struct allowance *allowance,
                                   uint64_t own_bytes_per_s, uint32_t path_bytes_per_s)
{
    budget->rate_bytes_per_s =
        (uint32_t)min_u64(own_bytes_per_s ? own_bytes_per_s : allowance->default_bytes_per_s,
                          allowance->most_bytes_per_s);
    budget->path_bytes_per_s = path_bytes_per_s;
    budget_cap(budget, allowance);
}

static inline struct budget budget_full(const struct allowance *allowance,
                                        uint32_t path_bytes_per_s, uint64_t now_us)
{
    struct budget budget = {INT64_MAX, INT64_MAX, .filled_us = now_us};
    budget_set_rate(&budget, allowance, 0, path_bytes_per_s);
    return budget;
}

static inline void budget_refill(struct budget *budget, const struct allowance *allowance,
                                 uint64_t now_us)
{
    int64_t elapsed_us = (int64_t)min_u64(now_us - budget->filled_us, UINT32_MAX);
    budget->credit += elapsed_us * budget->rate_bytes_per_s;
    budget->path_credit += elapsed_us * budget->path_bytes_per_s;
    budget->filled_us = now_us;
    budget_cap(budget, allowance);
}

static inline size_t budget_bytes(const struct budget *budget)
{
    int64_t credit = credit_least(budget->credit, budget->path_credit + budget->loan);
    return credit > 0 ? (uint64_t)credit / US_PER_S : 0;
}

static inline void budget_spend(struct budget *budget, size_t bytes)
{
    assert(bytes <= budget_bytes(budget));
    budget->credit -= (int64_t)bytes * US_PER_S;
    budget->path_credit -= (int64_t)bytes * US_PER_S;
}

/* Lets this tick spend a full packet and `bytes` more on the path, whatever it has saved. */
static inline void budget_lend(struct budget *budget, const struct allowance *allowance,
                               uint64_t bytes)
{
    int64_t saved = credit_least(budget->path_credit, (int64_t)allowance->least_bytes * US_PER_S);
    budget->loan = (int64_t)(allowance->least_bytes + bytes) * US_PER_S - saved;
}

/* Withdraws the offer, and returns whether the tick took any of it. That stays as a debt. */
static inline bool budget_end_loan(struct budget *budget)
{
    bool taken = budget->loan && budget->path_credit < 0;
    budget->loan = 0;
    return taken;
}

static inline void budget_forgive(struct budget *budget)
{
    budget->path_credit -= credit_least(budget->path_credit, 0);
}

/* Whether a third of what can be saved on the path is gone. */
static inline bool budget_presses_path(const struct budget *budget,
                                       const struct allowance *allowance)
{
    return 3 * budget->path_credit < 2 * credit_most(allowance, budget->path_bytes_per_s);
}
