/*
 * The spatial index, as it is written.
 *
 * An actor starts at *rest*, in a cell that is copied only when its members change. Any change
 * makes it a *mover*, and the movers are sorted into a fresh grid each frame. After REST_US without
 * a change it rests again. So the work follows the actors that change, however many do not.
 */
#pragma once

#include "control/world/builder/draft.h"

enum {
    REST_US = 2 * US_PER_S
};

struct mover {
    float x, y, z, reach_squared;
    uint32_t actor;
    uint32_t cell; /* while sorting */
    uint64_t changed_us;
};

struct movers {
    struct mover *items;
    uint32_t count, capacity;
};

/* Where an actor is filed. */
struct lodging {
    uint32_t spot; /* in its cell, or among its level's movers */
    uint8_t level;
    bool moving;
};

struct space {
    struct draft *draft;
    float teleport_squared;
    struct lodging *lodgings; /* by actor */
    uint32_t lodging_capacity;
    struct movers movers[LEVEL_NOWHERE + 1];
    uint64_t unsorted;     /* levels whose grid is out of date */
    uint64_t next_rest_us; /* no mover can rest before */
};

void space_init(struct space *space, struct draft *draft, const struct model *model);
void space_destroy(struct space *space);

/* Gives a new class its level. */
void space_add_class(struct space *space, struct actor_class *cls);

void space_add(struct space *space, uint32_t actor, const struct actor_class *cls,
               const struct place *place);
void space_remove(struct space *space, uint32_t actor, const struct place *place);

/* For any change to an actor, also one that leaves it where it was. */
void space_move(struct space *space, uint32_t actor, const struct actor_class *cls,
                const struct place *from, const struct place *to, uint64_t now_us);

/* Ends a frame. It adds the actors that have come to rest to `rested`. */
void space_finish(struct space *space, uint64_t now_us, struct indices *rested);
