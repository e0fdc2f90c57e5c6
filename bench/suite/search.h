/* The search for the largest count of live arena that holds. */
#pragma once

#include "bench/suite/results.h"

enum {
    SEARCH_TRIES = 9
};

bool search_holds(const json_t *try);

/* Where to begin, from the cost of arena if the results have it. */
uint32_t search_seed(const json_t *results);

/* The count to try after these, or 0 when the answer is close enough. */
uint32_t search_next(const json_t *tries, uint32_t seed);

/*
 * The largest try that held, and the smallest above it. Any plain live arena counts, so that no
 * other run belies the search. NULL if there is none, or the search was not made.
 */
const json_t *search_largest(const json_t *results);
const json_t *search_next_larger(const json_t *results);

/* Twice the largest count that held, within an appliance's limit; or 0. */
uint32_t search_twice(const json_t *results);
