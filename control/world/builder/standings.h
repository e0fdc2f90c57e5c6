/*
 * Standings: what a source has said of an actor's relevancy, before its links are followed.
 *
 * Only an actor with a trait, or that another links to, keeps one. For any other the snapshot has
 * it all. Changes are noted here as they come, and settled together, once for each actor that they
 * reach, since one link can change the owner and the place of many.
 */
#pragma once

#include "control/world/builder/space.h"
#include "control/world/builder/views.h"
#include "protocol/traits.h"

/* Why an actor is unsettled. Each reaches those that follow it, but for the last two. */
enum upset {
    UPSET_MOVED,
    UPSET_RULED,
    UPSET_REST,
    UPSET_WOKEN,
    UPSET_COUNT,
};

struct standing {
    uint64_t traits[TRAIT_COUNT]; /* a link is an index plus one */
    uint64_t owner;               /* its own */
    struct place place;           /* its own */
    uint64_t *hidden_from;        /* rising */
    uint32_t hidden_from_count, hidden_from_capacity;
    uint32_t linked_at[TRAIT_COUNT]; /* for a link: its place among its target's dependants */
    uint8_t upsets[UPSET_COUNT];     /* 0, or one more than the links that it still has to cross */
    bool listed;
    bool is_subobject; /* of its owner actor, whose traits count for it */
};

struct standings {
    struct draft *draft;
    struct space *space;
    struct views *views;
    struct standing **by_actor; /* or NULL; the builder makes room at each spawn */
    uint32_t capacity;
    struct indices unsettled;
    struct indices spreading;
};

void standings_destroy(struct standings *standings);

/* The actor's standing, which it is given if need be, to be changed before the next settling. */
struct standing *standings_upset(struct standings *standings, uint32_t actor, enum upset upset);

void standings_set_trait(struct standings *standings, uint32_t actor, enum throng_trait trait,
                         uint64_t value);
void standings_hide(struct standings *standings, uint32_t actor, uint64_t client_id, bool hidden);

void standings_adopt(struct standings *standings, uint32_t subobject, uint32_t outer);

/* Cuts every link from and to an actor, and forgets it. */
void standings_remove(struct standings *standings, uint32_t actor);

/* Writes all that follows from the changes into the draft. */
void standings_settle(struct standings *standings, uint64_t now_us);

/* NO_ACTOR for none. */
static inline uint32_t standing_link(const struct standing *standing, enum throng_trait trait)
{
    return (uint32_t)standing->traits[trait] - 1;
}

/* Between frames: the NetGUID at the end of a link, or 0. */
uint64_t standings_link_guid(const struct standings *standings, uint32_t actor,
                             enum throng_trait trait);
