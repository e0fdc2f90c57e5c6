/* The simulation's misdeeds under --fault, which show that each check can fail. */
#pragma once

#include "bench/drill/game.h"

/* After a step, if the victim's player is this simulation's. */
void plant_fault(struct game *game);

/* How often a call of that client's is to run. */
unsigned plant_runs(struct game *game, uint64_t client_id);
