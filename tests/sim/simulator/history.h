/*
 * The reference model over time: what each client may and must hold in each frame.
 *
 * An actor below the tick rate is compared at times that the model leaves to chance. So it may show
 * any of its recent states, and its place is a box around their locations.
 */
#pragma once

#include "dataplane/model.h"
#include "tests/sim/simulator/reference.h"

enum standing {
    FORBIDDEN, /* not entitled, destroyed or not yet spawned */
    FAR,
    EDGE, /* near or far: the model cannot tell */
    NEAR,
    LANDED, /* near, and by a teleport in this moment */
    GRANTED,
};

struct box {
    bool exists;
    double low[3], high[3];
};

struct sight {
    struct box place;
    bool jumped;
    bool doubtful; /* it was left over from a destroyed target, and the appliance may drop it */
};

struct bearing {
    uint32_t oldest; /* the first moment whose values the actor may still show */
    struct box location;
    uint8_t standings[REF_CLIENTS];
    bool in_range[REF_CLIENTS]; /* perhaps, and not ruled out: even where rule 1 decides */
};

/* The world from one time until the next moment's. Several may share a frame. */
struct moment {
    uint64_t frame, us;
    const struct ref_world *world;
    struct sight sights[REF_CLIENTS][THRONG_MAX_VIEWERS];
    struct bearing bearings[]; /* by actor */
};

struct history {
    struct model model;
    bool connected[REF_CLIENTS];
    const struct ref_actor *at_spawn[REF_ACTORS];
    struct moment **moments;
    uint32_t count, capacity;
};

/* `world` must outlive the history. */
void history_add(struct history *history, const struct ref_world *world, uint64_t frame,
                 uint64_t us);
void history_free(struct history *history);

static inline const struct moment *history_last(const struct history *history)
{
    return history->moments[history->count - 1];
}

/* The number of the moment that made a frame, and of the one that was current at a time. */
uint32_t history_of_frame(const struct history *history, uint64_t frame);
uint32_t history_at(const struct history *history, uint64_t us);

static inline enum standing history_standing(const struct history *history, uint32_t moment,
                                             uint32_t client, uint32_t actor)
{
    const struct moment *then = history->moments[moment];
    return actor < then->world->end ? then->bearings[actor].standings[client] : FORBIDDEN;
}

/* How long a write may wait to be compared. */
uint64_t history_lag_us(const struct history *history, const struct throng_class_spec *cls);

/* Deadlines ----------------------------------------------------------------------------------- */

/* A time in which nothing stood in a connection's way, up to the present. */
struct calm {
    uint32_t client;
    uint64_t from_us, now_us;
};

/* What "at once" means: a pass to close the actor's last channel, and one to open the next. */
uint64_t deadline_at_once_us(const struct model *model);

bool deadline_must_hold(const struct history *history, struct calm calm, uint32_t actor);
bool deadline_may_hold(const struct history *history, struct calm calm, uint32_t actor);
