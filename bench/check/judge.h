/* What the checker's files share. */
#pragma once

#include "bench/check/checker.h"
#include "bench/check/strip.h"
#include "protocol/base/buffer.h"
#include "protocol/base/map.h"

enum {
    /* How late the model lets the appliance notice that an actor came into range, or left it. */
    NOTICE_US = 150 * US_PER_MS
};

struct checker {
    const struct record *record;
    uint64_t rtt_us;
    bool short_budgets;
    double rounding_cm; /* an appliance may reckon distances in floats */
    struct map actors;  /* by NetGUID */
    struct strip props, movers;
    uint64_t movers_step;            /* that their strip is of */
    uint32_t *held_in, audit_number; /* by actor: the last audit that found it held */
    uint32_t *shots_held_in;         /* the same, as a ring like the record's shots */
    struct buffer waiting;           /* sightings of frames that the record does not know yet */
    struct buffer waiting_gear;      /* of those of them that have any, in the same order */
    struct findings findings;
};

/* MAP_NONE if the record has no such actor. */
static inline uint32_t judge_actor(const struct checker *checker, const struct sighting *replica)
{
    return replica->actor ? replica->actor - 1 : map_get(&checker->actors, replica->guid);
}

/* A client's actors lie all over a step's poses. */
static inline void judge_prefetch(const struct record *record, const struct pose *poses,
                                  const struct sighting *replica)
{
    __builtin_prefetch(&poses[replica->actor - 1 < record->movers ? replica->actor - 1 : 0]);
}

/* A `guid` of 0 stands for a projectile that the client does not hold. */
void judge_blame(struct checker *checker, struct witness *witness, enum mismatch mismatch,
                 uint64_t guid, uint64_t frame);

/* The longest that the appliance may hold back a change of this actor, for its class's rate. */
static inline uint64_t judge_lag_us(const struct record *record, uint32_t actor)
{
    if (actor < record->scene.players)
        return 0;
    const struct herd *herd = scene_herd_of(&record->scene, actor);
    return herd && herd->update_hz < record->tick_hz ? US_PER_S / herd->update_hz : 0;
}

/* Whether the actor had all the values that this client sees of it in one step, of these. */
bool judge_matches(const struct record *record, const struct witness *witness,
                   const struct sighting *replica, uint32_t actor, uint64_t from, uint64_t to);

/* Whether a replica that claims the frame of `step` is not torn. */
bool judge_is_whole(const struct record *record, const struct witness *witness,
                    const struct sighting *replica, uint32_t actor, uint64_t step);
bool judge_shot_is_whole(const struct record *record, const struct sighting *replica,
                         uint64_t step);

/* Whether the player had this item in a step since `from`. */
bool judge_had_item(const struct record *record, uint32_t player, const struct item *item,
                    uint64_t from);

/*
 * Whether all of an inventory is at least as new as `from`. If it must be `complete`, it may lack
 * only an item that has been replaced since.
 */
bool judge_inventory(const struct record *record, uint32_t player, const struct gear *gear,
                     uint64_t from, bool complete);

/* Blames what either end of the client's lanes has found wrong since the last time. */
void judge_lanes(struct checker *checker, struct witness *witness);

/* Whether all has come that should have. If the answer is `final`, what has not is blamed. */
bool judge_lanes_are_drained(struct checker *checker, struct witness *witness, bool final);
