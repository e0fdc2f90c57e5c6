/*
 * Every actor by its place, so that a region that moves need not look at the whole world. The
 * snapshot's index will not do, since it lacks those that distance does not make relevant.
 *
 * It is a torus, as those grids are, so what it finds is only near or a multiple of its width away.
 */
#pragma once

#include "control/world/heap.h"
#include "dataplane/spatial.h"

enum {
    ATLAS_SIDE = 256
};

struct region {
    uint32_t space;
    float low[3], high[3];
    uint32_t is_whole; /* it has no bound, and so has the actors without a place too */
};

static inline bool region_has(const struct region *region, uint32_t space, const struct place *at)
{
    const float *low = region->low, *high = region->high;
    return region->space == space &&
           (region->is_whole || (at->x >= low[0] && at->x <= high[0] && at->y >= low[1] &&
                                 at->y <= high[1] && at->z >= low[2] && at->z <= high[2]));
}

/* Each of these is 1 plus an index, or 0 for none. */
struct atlas_entry {
    uint32_t cell, next, previous;
};

/* All zero but for the scale is empty. */
struct atlas {
    float cells_per_unit;
    struct atlas_entry *entries; /* by actor */
    uint32_t capacity;
    uint32_t firsts[ATLAS_SIDE * ATLAS_SIDE];
};

/* Adds or moves an actor. One without a place is found only for a whole space. */
void atlas_file(struct atlas *atlas, uint32_t actor, uint32_t space, const struct place *place);

/* It need not be there. */
void atlas_remove(struct atlas *atlas, uint32_t actor);

/* Appends each actor that is in the region, and some that are not. */
void atlas_find(const struct atlas *atlas, const struct region *region, struct indices *found);
