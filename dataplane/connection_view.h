/* What the world says of one connection, where a view says it of a client id. */
#pragma once

#include "protocol/base/common.h"
#include "protocol/bounds.h"

struct loaded_level {
    uint64_t key, hash;
    uint16_t number; /* the client's */
};

struct connection_view {
    uint64_t made_in; /* a frame */
    uint64_t connection_id;
    uint64_t level_entries; /* how many of the client's have been applied */
    bool admitted;
    uint32_t level_count;
    struct loaded_level levels[]; /* by rising key */
};

/* The place where the level with this key is, or would go. */
static inline uint32_t connection_view_search(const struct connection_view *own, uint64_t key)
{
    uint32_t place = 0;
    for (uint32_t step = MAX_LOADED_LEVELS; step; step /= 2)
        if (place + step <= own->level_count && own->levels[place + step - 1].key < key)
            place += step;
    return place;
}

/* Or NULL. */
static inline const struct loaded_level *connection_view_level(const struct connection_view *own,
                                                               uint64_t key)
{
    uint32_t place = connection_view_search(own, key);
    bool found = place < own->level_count && own->levels[place].key == key;
    return found ? &own->levels[place] : NULL;
}
