/* The regions that a server watches, and its copies of the actors in them, apart from its own. */
#pragma once

#include <throng/server.h>

#include "protocol/neighbours.h"
#include "protocol/schema/items.h"
#include "sdk/server/state/roster.h"

struct neighbour {
    uint64_t guid, outer, level_key, owner;
    uint32_t placement;
    const struct throng_class *cls;
    uint64_t *traits; /* TRAIT_COUNT of them, or NULL while it has had none */

    /* What the game has yet to be told. */
    bool has_changed;
    uint64_t changed[DIRTY_WORDS];

    struct items bulk[]; /* its state follows */
};

static inline uint8_t *neighbour_state(const struct neighbour *neighbour)
{
    return (uint8_t *)(neighbour->bulk + neighbour->cls->bulk_count);
}

struct regions {
    uint64_t set; /* the numbers in use */
    struct throng_region by_number[THRONG_MAX_WATCHES];
};

struct neighbours {
    struct regions regions[STAGE_COUNT];
    bool differs[STAGE_COUNT]; /* from the next stage, as in the roster */

    struct neighbour **items;
    uint32_t count, capacity;
    struct map by_guid;
    const struct throng_class **classes; /* by the appliance's numbers */
    uint32_t class_capacity;
};

/* All that take a server do nothing, or find nothing, if it has never watched. */

/* neighbours.c */

/* By NetGUID or by alias. `server` may be NULL. */
struct neighbour *neighbours_find(const struct throng_server *server, throng_actor name);

/* With its class's defaults. NULL when out of memory. */
struct neighbour *neighbours_add(struct neighbours *neighbours, uint64_t guid,
                                 const struct throng_class *cls);

/* If that is a neighbour, this runs the game's callback, and then forgets it. */
void neighbours_dismiss(struct throng_server *server, uint64_t guid, enum throng_departure why);

/* What throng_server_get() gives for one. */
struct throng_value neighbours_get(const struct throng_server *server, throng_actor name,
                                   int property);

void neighbours_free(struct throng_server *server);

/* neighbours_receive.c. Takes the fields of a NEIGHBOURS. After a failure the feed must end. */
bool neighbours_take(struct throng_server *server, struct reader records);

/* regions.c */

/* For each commit that the game makes. */
void regions_hold(struct throng_server *server);

/*
 * Before each commit is queued: queues a WATCH, if the appliance lacks what is held. Out of memory,
 * that waits for the next commit.
 */
void regions_send(struct throng_server *server, bool is_new_stream);
