/* The search of the spatial index for the actors that have a viewer within their cull distance. */
#pragma once

#include "dataplane/snapshot.h"

/* A run of spots. */
struct stretch {
    const struct spots *spots;
    uint32_t begin, end;
};

struct sieve;
typedef uint32_t *sieve_fn(const struct sieve *sieve, const struct stretch *stretches, size_t count,
                           const struct place *from, uint32_t *out);

/* The distance test, for this CPU. */
struct sieve {
    sieve_fn *sift;
    uint64_t packings[256]; /* for each mask of eight lanes, their numbers, a byte each */
};

void sieve_init(struct sieve *sieve);

/* The twin of the vector routine, which gives the same actors in the same order. */
sieve_fn sift_scalar;

/* These write actors' indices, each once, and return the end. A few may be of another space. `out`
 * needs SPOTS_SLACK to spare. */
uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                        const struct place *from, uint32_t space, uint32_t *out);
uint32_t *nearby_resting(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                         const struct place *from, uint32_t space, uint32_t *out);

/* Starts to load the heads of the resting cells around a place. */
void nearby_prefetch(const struct snapshot *snapshot, const struct place *near, uint32_t space);
