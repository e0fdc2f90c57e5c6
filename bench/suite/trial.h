/* One try of a run, in a process of its own, so that no run's end is the suite's. */
#pragma once

#include "bench/suite/results.h"

/*
 * Returns the try, as results.h has it, however it went. Its progress goes to standard error after
 * `label`. A signal ends it early: see signals_are_quiet().
 */
json_t *trial_run(const struct run *run, uint32_t clients, bool quick, const char *label);
