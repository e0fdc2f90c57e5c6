/* How a player moves: 5 m/s on a drifting heading, over hills, inside a square. */
#pragma once

#include "bench/dice.h"
#include "bench/workload/scene.h"

struct walker {
    float x_m, y_m, heading_radians;
    uint8_t health;
};

/* Anywhere in the square, so that the order of walkers says nothing of where they are. */
struct walker walker_place(struct dice *dice, double side_m);

/* One frame of `tick_s` seconds, in which one walker in a hundred is hurt. */
void walker_step(struct walker *walker, struct dice *dice, double side_m, double tick_s);

struct pose walker_pose(const struct walker *walker);
