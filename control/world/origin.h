/* What an origin needs of its world, so that mirrors can follow it. See mirror.h. */
#pragma once

#include "control/world/world.h"
#include "protocol/base/buffer.h"

/* As of the frame in hand, unlike its status. */
uint64_t world_id_of(const struct world *world);

/* Has a frame made soon, even an empty one. */
void world_owe_frame(struct world *world);

/* Makes a frame now, with a number above its last. */
void world_leap(struct world *world, uint64_t frame, uint64_t now_us);

/* Appends the name of each simulation that may have committed, and a zero after each. */
void world_put_simulations(const struct world *world, struct buffer *names);

/* Whether that simulation has stated what it has. */
bool world_has_restored(const struct world *world, const char *name);
