/*
 * The egress limit: one shard's part of it, by its share of the connections.
 *
 * It paces the pass, so a tick leaves no faster than the link takes it, and when there is more
 * than fits, every connection's ticks come later alike. That alone would favour those who take most
 * in a tick, so while passes overrun, a cap on each connection's rate sinks toward an even share.
 * What is not part of a pass never waits, but counts.
 */
#pragma once

#include "dataplane/model.h"

struct egress {
    double bytes_per_s;   /* 0: no limit */
    double allowed_bytes; /* since the start */
    uint64_t filled_us, pass_began_us;
    uint64_t cap_bytes_per_s;
    bool has_waited; /* in this pass */
};

static inline struct egress egress_unlimited(void)
{
    return (struct egress){.cap_bytes_per_s = HIGHEST_RATE_BYTES_PER_S};
}

static inline bool egress_is_short(const struct egress *egress)
{
    return egress->cap_bytes_per_s < HIGHEST_RATE_BYTES_PER_S;
}

/* `share` is the shard's, from 0 to 1. */
void egress_begin_pass(struct egress *egress, const struct model *model, uint64_t link_bits_per_s,
                       double share, uint64_t now_us);

/* Returns how many bytes the shard may have sent by now, since the start. */
uint64_t egress_refill(struct egress *egress, uint64_t sent_bytes, uint64_t now_us);

void egress_finish_pass(struct egress *egress, uint32_t connections, uint64_t tick_us,
                        uint64_t now_us);
