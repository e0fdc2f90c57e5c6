/* What few actors have: bulk items, a place in a level, or an actor that they belong to. */
#pragma once

#include "protocol/schema/items.h"

/* One item as it was last edited. A cell stays when it is emptied, so that everyone learns that. */
struct bulk_cell {
    const struct stored_item *item; /* or NULL */
    uint32_t serial;                /* of that edit, among the actor's; it wraps */
    uint16_t number;
    uint8_t property;
    bool initial; /* it is for those who get the property as it was at the spawn */
};

/*
 * An actor's cells in the order of their last edits, so that one serial says all that a channel has
 * been sent. The oldest is within 2^31 of the newest.
 */
struct bulk {
    uint32_t count;
    struct bulk_cell cells[];
};

static inline uint32_t bulk_newest(const struct bulk *bulk)
{
    return bulk ? bulk->cells[bulk->count - 1].serial : 0;
}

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
