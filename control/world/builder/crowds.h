/* The grids in which a shard finds a class's nearest actors. */
#pragma once

#include "control/world/builder/space.h"

/* From the movers as they are now. */
void crowds_rebuild(struct space *space);
