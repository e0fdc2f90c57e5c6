/*
 * In some plays, observers come and go at random frames, and each gives its stream to a world of
 * its own. One that comes back catches up by a portrait. Now and then the simulation is taken up.
 */
#pragma once

#include "tests/sim/rig/rig.h"
#include "tests/sim/simulator/tallies.h"

/* NULL for most seeds, which the others accept. Close it before the rig's world is destroyed. */
struct copies *copies_open(struct rig *rig, struct play_tallies *tallies);
void copies_round(struct copies *copies);
void copies_close(struct copies *copies);
