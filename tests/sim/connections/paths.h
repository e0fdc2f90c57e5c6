/* For the tests of congestion control: Ann, her path, and walkers that keep it busy. */
#pragma once

#include "tests/sim/rig/story.h"

enum {
    NARROW_BITS_PER_S = 128000,
    LONGEST_WAIT_MS = 200,
    SETTLING = 5 * SECOND, /* in frames: to notice a new bottleneck, and to drain what that took */
    DELAY_MS = 20,
    MOST_WALKERS = 400,
};

extern throng_actor walkers[MOST_WALKERS];

/* With the default model, so with slow start. Ann has dialled, and nothing is sent yet. */
void paths_start(void);

/* As in the arena workload, a hundred make about a packet of 700 bytes a tick. */
void add_walkers(uint32_t count);

/* Returns the bits a second that were sent toward Ann meanwhile. */
double walk(uint32_t frames);

/* What the walkers take of a clean path. */
double walkers_demand(void);

/* A shaper, or with no queue a policer. */
void narrow(uint32_t bits_per_s, uint32_t queue_ms);

/* These walk for so long, and judge that time alone. */
void expect_short_queue_and_busy_link(uint32_t seconds);
void expect_rate(uint32_t seconds, double least);

void expect_walkers_to_converge(void);
