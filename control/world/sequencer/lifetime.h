/* An actor from its spawn to its burial, and the children that end with it. */
#pragma once

#include "control/world/sequencer/tracked.h"

struct operation;
struct sequencer;

/*
 * Any of the four spawns, with this NetGUID, or for 0 a new one. Returns that, or 0 without room,
 * or without its outer.
 */
uint64_t lifetime_begin(struct sequencer *sequencer, struct source *source,
                        const struct operation *operation, uint64_t guid);

/* Gives an actor the state that a spawn starts from. */
void lifetime_reset_state(const struct sequencer *sequencer, struct tracked *actor);

/* Marks a placement as destroyed. It is passed over unless `level` is a level's living actor. */
void lifetime_raze(struct sequencer *sequencer, uint32_t level, uint32_t placement);
void lifetime_revive(struct sequencer *sequencer, uint32_t level, uint32_t placement);

/* A bit for each of the 64 placements in this one's word that a level's actor has as destroyed. */
uint64_t lifetime_razed(const struct sequencer *sequencer, uint32_t level, uint32_t placement);

/* With its children. It stays until its last frame is made. */
void lifetime_end(struct sequencer *sequencer, uint32_t index, const struct source *destroyer,
                  bool tears_off);

/* Frees it, once that frame has it. */
void lifetime_bury(struct sequencer *sequencer, uint32_t index);

/* It is made if need be. */
struct annex *annex_of(const struct sequencer *sequencer, struct tracked *actor);
void annex_destroy(const struct throng_class *layout, struct annex *annex);
