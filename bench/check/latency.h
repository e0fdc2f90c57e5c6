/* A histogram of delays. */
#pragma once

#include "protocol/base/common.h"

enum {
    /* A delay keeps this many of its leading bits, which makes it good to 1%. */
    LATENCY_BITS = 7,
    LATENCY_BUCKETS = 32 << LATENCY_BITS,
};

/* Running totals. */
struct latencies {
    uint64_t buckets[LATENCY_BUCKETS];
};

/* A bucket's number is a small float: a shift, and the leading bits. */
static inline void latencies_add(struct latencies *latencies, uint64_t latency_us)
{
    latency_us = min_u64(latency_us, UINT32_MAX);
    unsigned shift = bit_length(latency_us >> LATENCY_BITS);
    latencies->buckets[shift << LATENCY_BITS | latency_us >> shift]++;
}

/* These two are of what was added between two totals. `from` is NULL for the start. */
uint64_t latencies_count(const struct latencies *from, const struct latencies *to);

/* What `share` of them stayed within, or 0 if there were none. */
double latencies_ms(const struct latencies *from, const struct latencies *to, double share);
