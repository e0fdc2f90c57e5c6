/* What few actors have: bulk items, a place in a level, or an actor that they belong to. */
#pragma once

#include <stdatomic.h>

#include "protocol/base/common.h"

/* The one part of a snapshot that shards write: one that is pinned outlives its grace period. */
struct bulk_item {
    _Atomic uint32_t pins;
    uint32_t size;
    uint8_t bytes[];
};

/* One item as it was last edited. A cell stays when it is emptied, so that everyone learns that. */
struct bulk_cell {
    struct bulk_item *item; /* or NULL */
    uint32_t version;       /* a frame, cut short: at worst a very old cell is sent again */
    uint16_t number;
    uint8_t property;
    bool initial; /* it is for those who get the property as it was at the spawn */
};

/* An actor's cells. Each keeps its place for good, and new ones come last. */
struct bulk {
    uint32_t count;
    struct bulk_cell cells[];
};

struct placement {
    uint64_t level_key, level_hash;
    uint32_t number; /* 1 plus its place in the level, or 0 for the level's own actor */
    uint8_t state[]; /* as the level has it */
};

struct extras {
    uint64_t changed; /* the last frame in which its bulk or an asset did: no brief tells of that */
    uint64_t urged;   /* the last frame in which it was forced, if its class has bands */
    uint64_t outer;   /* a subobject's actor, by NetGUID */
    const struct placement *placement; /* its own, its outer's, or NULL */
    const struct bulk *bulk;           /* or NULL */
};
