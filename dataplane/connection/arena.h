/*
 * A shard's memory: one region, shared out at start. The sharing runs twice, first without a
 * region, to learn how large it must be. So a module's `*_init()` keeps what it takes, and does not
 * touch it.
 */
#pragma once

#include "dataplane/memory.h"
#include "protocol/base/common.h"

struct arena {
    uint8_t *region;
    size_t used;
};

/* Zeroed, and starting on a cache line. */
static inline void *arena_take(struct arena *arena, size_t count, size_t size)
{
    void *taken = arena->region ? arena->region + arena->used : NULL;
    arena->used += round_up(count * size, CACHE_LINE_BYTES);
    return taken;
}

/* Items of one size, named by ids from 1. Item 0 is nobody's, and stays zero. */
struct pool {
    uint8_t *items;
    uint32_t item_size;
    uint32_t capacity, available;
    uint32_t touched;    /* ids above this have never been used */
    uint32_t first_free; /* a free item begins with the id of the next */
};

static inline struct pool pool_in(struct arena *arena, uint32_t capacity, uint32_t item_size)
{
    return (struct pool){arena_take(arena, capacity + 1UL, item_size), item_size, capacity,
                         .available = capacity};
}

/* Makes the last `count` items of a new pool into another, where they keep their ids. */
static inline struct pool pool_split(struct pool *pool, uint32_t count)
{
    pool->available = pool->capacity -= count;
    return (struct pool){pool->items, pool->item_size, count, count, .touched = pool->capacity};
}

static inline void *pool_item(const struct pool *pool, uint32_t id)
{
    return pool->items + (size_t)id * pool->item_size;
}

/* One must be available. It is not zeroed. */
static inline uint32_t pool_take(struct pool *pool)
{
    assert(pool->available);
    pool->available--;
    uint32_t id = pool->first_free;
    if (!id)
        return ++pool->touched;
    UNPOISON(pool_item(pool, id), pool->item_size);
    __builtin_memcpy(&pool->first_free, pool_item(pool, id), sizeof id);
    return id;
}

static inline void pool_give(struct pool *pool, uint32_t id)
{
    __builtin_memcpy(pool_item(pool, id), &pool->first_free, sizeof id);
    POISON(pool_item(pool, id), pool->item_size);
    pool->first_free = id;
    pool->available++;
}
