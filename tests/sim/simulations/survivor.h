/*
 * A game for the tests of outages. Ann and Bob are on lossy links, and a reliable call to the
 * server adds its number to its actor's health. The simulation's transcript also has:
 *
 *     joined CLIENT    left CLIENT REASON    greeted    recovered ACTOR    lost STATUS
 *     attached|away|restoring|ended          renumbered
 */
#pragma once

#include "tests/sim/rig/story.h"

/* The properties of a hero, besides a pawn's. */
enum {
    BIRTHPLACE = GAME_PROPERTIES, /* initial only */
    SKIN,
    BAG,
    DOWRY, /* a collection, initial only */
};

enum {
    PLACEMENTS = 3
};

extern const struct throng_level_spec keep; /* of pawns, named door, gate and well */

/* Ann owns the hero, who has the shield as a subobject. Bob may not see the spy. */
struct cast {
    throng_actor hero, shield, spy, placed[PLACEMENTS];
};
extern struct cast cast;

void survivor_start(void);

/* On a lossy link, with the level loaded, synced, and with nothing on record. It sets no view. */
struct player *survivor_join(uint64_t client_id);

/* What a new process does before its first poll. Returns the hero's class. */
const struct throng_class *survivor_add_classes(void);

void take_up(size_t up_bytes);
uint64_t health_of(throng_actor actor);

/* The value of an item that the player holds, or 0. */
uint64_t item_seen(const struct player *player, throng_actor actor, int property, uint64_t key);
