/*
 * The simulation's own record: every actor's state in each recent *step*, and the appliance's
 * frame that each step became. Steps count from 1, and 0 is none.
 *
 * It lies in memory that forked processes share. The simulation writes, and any may read. Only
 * the lanes and the inputs have writers at both ends.
 */
#pragma once

#include <stdatomic.h>

#include "bench/check/inputs.h"
#include "bench/check/shots.h"
#include "bench/workload/kit.h"
#include "bench/workload/scene.h"

enum {
    RECORD_SECONDS = 10 /* how far back it reaches */
};

struct step {
    uint64_t committed_us; /* no client can have had it earlier */
    uint64_t applied_us;   /* the appliance had published it by then */
    uint64_t frame;        /* steps that were merged into one commit share theirs */
};

/* A prop's last change. It is written beside the pose before it, which may be in use. */
struct change {
    _Atomic uint64_t stamp; /* 0 for none, or twice its step, plus which of the poses it made */
    struct pose poses[2];
};

struct record {
    struct scene scene;
    uint32_t tick_hz, movers;
    uint32_t depth; /* of the rings, in steps: a power of two */
    size_t bytes;
    _Atomic uint64_t committed, applied; /* the newest step that is */
    struct step *steps;                  /* a ring */
    struct pose *poses;                  /* a ring, with every mover in each step */
    struct kit *kits;                    /* a ring, with every player in each, if equipped */
    struct pose *props;                  /* in the first step */
    struct change *changes;              /* by prop, or NULL if none ever changes */
    struct lane (*lanes)[LANE_KINDS];    /* by player, or NULL if there is no talk */
    struct inputs *inputs;               /* or NULL if there are none */
    uint64_t *guids;                     /* by actor, once the first step is applied */
    struct shots shots;
};

struct record *record_create(const struct scene *scene, uint32_t tick_hz);
void record_destroy(struct record *record);

/*
 * A step is a write for every mover and of every kit, and a commit. The first writes every prop
 * too. After that, one prop may change only once within the record's reach.
 */
void record_write(struct record *record, uint32_t actor, struct pose pose);
void record_write_kit(struct record *record, uint32_t player, const struct kit *kit);
void record_commit(struct record *record, uint64_t now_us);

/* The appliance has applied every step up to `step`, and its newest frame is then `frame`. */
void record_apply(struct record *record, uint64_t step, uint64_t frame, uint64_t now_us);

static inline uint64_t record_committed(const struct record *record)
{
    return atomic_load_explicit(&record->committed, memory_order_acquire);
}

static inline uint64_t record_applied(const struct record *record)
{
    return atomic_load_explicit(&record->applied, memory_order_acquire);
}

/* The oldest step that may be read. */
uint64_t record_oldest(const struct record *record);

/* A client can get a frame before the simulation has heard what is in it. Then ask again later. */
bool record_knows(const struct record *record, uint64_t frame);

/* The step whose world a known frame shows, or 0 if that is older than the record. */
uint64_t record_step_of(const struct record *record, uint64_t frame);

/*
 * The newest step that had been published `lead_us` before `step` was committed. It is the first
 * step if the run is younger than that, and 0 if the record no longer reaches so far.
 */
uint64_t record_step_before(const struct record *record, uint64_t step, uint64_t lead_us);

/* In the rings. */
static inline size_t record_place(const struct record *record, uint64_t step)
{
    return step & (record->depth - 1);
}

static inline const struct step *record_step(const struct record *record, uint64_t step)
{
    return &record->steps[record_place(record, step)];
}

/* The poses of one step's movers lie in a row. */
static inline const struct pose *record_pose(const struct record *record, uint64_t step,
                                             uint32_t actor)
{
    if (actor < record->movers)
        return &record->poses[record_place(record, step) * record->movers + actor];
    uint32_t prop = actor - record->movers;
    uint64_t stamp = record->changes ? record->changes[prop].stamp : 0;
    return stamp ? &record->changes[prop].poses[(stamp & 1) ^ (step < stamp >> 1)]
                 : &record->props[prop];
}

static inline const struct kit *record_kit(const struct record *record, uint64_t step,
                                           uint32_t player)
{
    return &record->kits[record_place(record, step) * record->scene.players + player];
}
