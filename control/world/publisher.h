/* The world's hooks for real threads: liburcu publishes snapshots and reclaims them. */
#pragma once

#include "control/world/world.h"
#include "dataplane/loop.h"

/* Makes the calling thread, which must be the world's, the publisher to `board`. */
struct world_hooks publisher_start(struct board *board);

/* Waits until all garbage is released. Call it after the shards leave, before world_destroy(). */
void publisher_stop(void);
