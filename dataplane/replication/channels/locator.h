/*
 * The locator: which of a connection's lean blocks holds an actor. It is one hash table for the
 * shard, at about 3 bytes a channel. An entry is a block's number and 7 bits of the key, so a
 * search gives the right block and now and then a wrong one.
 */
#pragma once

#include "dataplane/connection/arena.h"

enum {
    BUCKET_ENTRIES = 31
};

struct bucket {
    uint16_t entries[BUCKET_ENTRIES]; /* 0: free */
    uint16_t passed;                  /* entries that found it full, and lie in a later one */
};

struct locator {
    struct bucket *buckets;
    uint64_t count;
};

struct locator locator_in(struct arena *arena, size_t channels);

/* Neither part is of a peer's choosing. */
static inline uint64_t locator_key(uint32_t connection, uint32_t actor)
{
    uint64_t key = ((uint64_t)connection << 32 | actor) * UINT64_C(0x9e3779b97f4a7c15);
    return (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static inline struct bucket *locator_home(const struct locator *locator, uint64_t key)
{
    return &locator->buckets[(key >> 32) * locator->count >> 32];
}

/* What is removed must have been added. */
void locator_add(struct locator *locator, uint64_t key, uint32_t number);
void locator_remove(struct locator *locator, uint64_t key, uint32_t number);

struct search {
    const struct bucket *home, *bucket;
    uint32_t matches; /* in that bucket, and not yet given */
    uint16_t tag;
};

struct search locator_search(const struct locator *locator, uint64_t key);

/* False when there is no other block that it may be. */
bool locator_next(const struct locator *locator, struct search *search, uint32_t *number);
