/* Writing the snapshot's arrays of positions: the resting cells and the movers' grid. */
#pragma once

#include "control/world/builder/space.h"

/* Returns the actor's spot in that cell. */
uint32_t cell_add(struct draft *draft, uint32_t cell, const struct mover *mover);

/* Returns the actor that was moved into the hole, which may be the one removed. */
uint32_t cell_remove(struct draft *draft, uint32_t cell, uint32_t spot);

void grid_rebuild(struct draft *draft, struct tier *tier, const struct movers *movers);

/* Of at least one mover, and without boxes. */
struct grid *grid_create(struct draft *draft, const struct movers *movers, float cells_per_unit);
void grid_retire(struct draft *draft, const struct grid *grid);
