/* What the world says of one connection, where a view says it of a client id. */
#pragma once

#include "protocol/base/common.h"
#include "protocol/bounds.h"

struct loaded_level {
    uint64_t key, hash;
    uint16_t number; /* the client's */
};

struct session {
    uint64_t made_in; /* a frame */
    uint64_t connection_id;
    uint64_t level_entries; /* how many of the client's have been applied */
    bool admitted;
    uint32_t level_count;
    struct loaded_level levels[]; /* by rising key */
};

/* The place where the level with this key is, or would go. */
static inline uint32_t session_search(const struct session *session, uint64_t key)
{
    uint32_t place = 0;
    for (uint32_t step = MAX_LOADED_LEVELS; step; step /= 2)
        if (place + step <= session->level_count && session->levels[place + step - 1].key < key)
            place += step;
    return place;
}

/* Or NULL. */
static inline const struct loaded_level *session_level(const struct session *session, uint64_t key)
{
    uint32_t place = session_search(session, key);
    bool found = place < session->level_count && session->levels[place].key == key;
    return found ? &session->levels[place] : NULL;
}
