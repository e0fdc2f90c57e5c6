/* The search for the largest count of live arena that holds. */
#pragma once

#include "bench/suite/results.h"

bool search_holds(const json_t *try);

/* Where to begin, from the cost of arena if the results have it. */
uint32_t search_seed(const json_t *results);

/* The count to try after these, or 0 when the answer is close enough. */
uint32_t search_next(const json_t *tries, uint32_t seed);
