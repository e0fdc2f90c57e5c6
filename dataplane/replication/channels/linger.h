/* The channels whose actors have gone out of range, and when each is to close. */
#pragma once

#include "dataplane/replication/channels/channels.h"

struct tick;

enum {
    LEAF_LINGERERS = 20
};

/* A connection has a list of these. */
struct leaf {
    _Alignas(CACHE_LINE_BYTES) uint32_t next;
    uint32_t count;
    uint16_t slots[LEAF_LINGERERS];
    uint32_t until_ms[LEAF_LINGERERS]; /* cut short */
};

/* Each slot adds room for 40, and for one in 13 of its channels. */
static inline struct pool leaves_in(struct arena *arena, uint32_t slots, uint32_t channels_per_slot)
{
    return pool_in(arena, slots * (2 + channels_per_slot / 256) + MAX_CHANNELS / LEAF_LINGERERS + 1,
                   sizeof(struct leaf));
}

static inline struct leaf *pool_leaf(const struct pool *leaves, uint32_t id)
{
    return (struct leaf *)leaves->items + id;
}

/* When the pool is empty the channel closes at once. */
void linger_begin(struct tick *tick, struct block *block, uint64_t lane);

/* At the start of a scan, once the first leaf is loaded: starts to load the second. */
void linger_prefetch(const struct tick *tick);

/* At the end of each scan: closes those whose time is up, and forgets those that are back. */
void linger_review(struct tick *tick);

void linger_clear(uint32_t *first, struct pool *leaves);
