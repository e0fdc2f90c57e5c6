/* Which CPUs EAL's threads get. Lcore 0 is the calling thread, and lcore n + 1 is index n. */
#pragma once

#include "dataplane/port/eal.h"

/*
 * Narrows the calling thread to the CPUs that the lcores leave, which EAL's own threads inherit.
 * Returns EAL's --lcores argument, to be freed.
 */
char *lcores_place(const struct eal_options *options, struct throng_error *error);
