/*
 * The rotation: when a pass starts, and in what order it visits the connections.
 *
 * A pass visits each connection once and serves the first `quota`. Those that it did not serve go
 * first in the next. A pass is never cut short: under overload passes run back to back, and so
 * every connection's rate falls alike.
 */
#pragma once

#include "dataplane/connection/arena.h"
#include "dataplane/replication/figures/timeline.h"

struct rotation {
    uint32_t *slots; /* of every connection, in a ring */
    uint32_t count;
    uint32_t first;
    uint64_t *sorting; /* scratch */
    uint64_t sorted_pass;
    uint32_t unsorted; /* added since */

    uint64_t pass;
    uint32_t length, visited, quota; /* of the pass; later arrivals wait for the next */

    uint64_t tick_us;
    uint64_t frame;    /* the newest when the pass began */
    uint64_t turn_us;  /* when the tick rate next allows a pass for a new frame */
    uint64_t timer_us; /* when a pass starts without one */
};

void rotation_init(struct rotation *rotation, uint32_t capacity, uint64_t tick_us,
                   struct arena *arena);

static inline void rotation_add(struct rotation *rotation, uint32_t slot)
{
    rotation->slots[rotation->count++] = slot;
    rotation->unsorted++;
}

/* Between passes: whether the next should start now. If so, the caller must begin it. */
bool rotation_is_due(struct rotation *rotation, const struct timeline *timeline, uint64_t now_us);
void rotation_begin(struct rotation *rotation, uint32_t quota);

static inline uint32_t rotation_left(const struct rotation *rotation)
{
    return rotation->length - rotation->visited;
}

/* The slot that is `ahead` visits away, which must be fewer than are left. */
static inline uint32_t rotation_peek(const struct rotation *rotation, uint32_t ahead)
{
    uint32_t at = rotation->first + rotation->visited + ahead;
    return rotation->slots[at < rotation->length ? at : at - rotation->length];
}

/* Moves on by one visit, and returns whether that one is to be served. */
static inline bool rotation_step(struct rotation *rotation)
{
    return rotation->visited++ < rotation->quota;
}

void rotation_finish(struct rotation *rotation);

/* Between passes: removes each slot for which `leaves` is true, and keeps the order of the rest. */
void rotation_prune(struct rotation *rotation, bool (*leaves)(void *context, uint32_t slot),
                    void *context);

/*
 * Between passes: now and then puts the slots in the order of a key. With neighbours in the world
 * served in a row, the actors that they share stay in the cache.
 */
void rotation_tidy(struct rotation *rotation, uint32_t (*key_of)(void *context, uint32_t slot),
                   void *context);
