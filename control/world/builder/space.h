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
    uint32_t space;
    uint16_t crowd; /* 1 plus the index of its class, if that has `nearest` */
    uint64_t changed_us;
};

struct movers {
    struct mover *items;
    uint32_t count, capacity;
};

/* Where an actor is filed. */
struct lodging {
    uint32_t spot;      /* in its cell, or among its tier's movers */
    uint32_t cell : 24; /* while it rests */
    uint32_t tier : 7;
    uint32_t moving : 1;
};

/* Where it should be. */
struct filing {
    struct place place;
    float reach;
    uint32_t space;
    uint8_t tier;
};

struct space {
    struct draft *draft;
    float teleport_squared;
    float longest_step_squared; /* in this frame */
    struct lodging *lodgings;   /* by actor */
    uint32_t lodging_capacity;
    struct movers movers[TIER_NOWHERE + 1];
    struct movers crowd_movers; /* scratch */
    bool has_crowds;
    struct indices rested; /* movers that have come to rest, for the builder to take */
    uint64_t unsorted;     /* tiers whose grid is out of date */
    uint64_t next_rest_us; /* no mover can rest before */
};

void space_init(struct space *space, struct draft *draft, const struct model *model);
void space_destroy(struct space *space);

/* The tier for actors of this class with this cull distance, which is then in use. */
uint8_t space_tier(struct space *space, const struct actor_class *cls, float cull_distance);

/* These keep the entry's place, its reach and whether it rests. The entry has its actor. */
void space_add(struct space *space, struct edit edit, const struct filing *filing);
void space_remove(struct space *space, struct edit edit);

/* For any change to an actor, also one that leaves it where it was. */
void space_move(struct space *space, struct edit edit, const struct filing *to, bool is_ruled,
                uint64_t now_us);

/* A step of over a 64th of the reach is told as a stir, or it would widen every viewer's rim. */
static inline bool space_is_stride(float step_squared, float reach_squared)
{
    return step_squared * (64 * 64) > reach_squared;
}

/* The same, if all that is new is that a mover with a place of its own took a short step. Else
 * false. */
static inline bool space_step(struct space *space, struct edit edit, struct place to,
                              uint64_t now_us)
{
    struct lodging lodging = space->lodgings[edit.index];
    float step_squared = place_distance_squared(&edit.entry->place, &to);
    if (UNLIKELY(!lodging.moving || lodging.tier >= TIER_EVERYWHERE ||
                 !(step_squared <= space->teleport_squared) ||
                 space_is_stride(step_squared, edit.entry->reach_squared)))
        return false;
    struct mover *mover = &space->movers[lodging.tier].items[lodging.spot];
    if (step_squared > space->longest_step_squared)
        space->longest_step_squared = step_squared;
    space->unsorted |= bit_at(lodging.tier);
    edit.entry->place = to;
    mover->x = to.x;
    mover->y = to.y;
    mover->z = to.z;
    mover->changed_us = now_us;
    return true;
}

/* Lays a mover to rest now. */
void space_rest(struct space *space, struct edit edit);

/* Ends a frame. */
void space_finish(struct space *space, uint64_t now_us);
