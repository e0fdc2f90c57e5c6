/* The search of the spatial index for the actors that have a viewer within their cull distance. */
#pragma once

#include "dataplane/snapshot.h"

/* The cells that lie within reach: none of a torus twice. */
struct patch {
    uint32_t x, y, width, height;
};

static inline struct patch patch_around(const struct place *centre, uint32_t space, float reach,
                                        float cells_per_unit, uint32_t side)
{
    struct cell first = cell_at(centre->x - reach, centre->y - reach, cells_per_unit, space);
    struct cell last = cell_at(centre->x + reach, centre->y + reach, cells_per_unit, space);
    return (struct patch){first.x & (side - 1), first.y & (side - 1),
                          (uint32_t)min_u64(last.x - first.x + 1, side),
                          (uint32_t)min_u64(last.y - first.y + 1, side)};
}

/* The spots of one row of a patch, and those where it goes round the torus. */
struct row {
    uint32_t begin, end, wrapped_begin, wrapped_end;
};

static inline struct row grid_row(const struct grid *grid, struct patch patch, uint32_t number)
{
    uint32_t side = grid->side, end = patch.x + patch.width;
    const uint32_t *starts = grid->starts + (size_t)((patch.y + number) & (side - 1)) * side;
    if (end <= side)
        return (struct row){.begin = starts[patch.x], .end = starts[end]};
    return (struct row){starts[patch.x], starts[side], starts[0], starts[end - side]};
}

/* A run of spots. */
struct stretch {
    const struct spots *spots;
    uint32_t begin, end;
};

/*
 * What is sought: the actors that have `now` in range. Or else the *rim*: those of which that may
 * have changed since the viewer was at `then`, if none has moved further than `travel`.
 */
struct probe {
    struct place now, then;
    uint32_t space;
    const uint32_t *out_end; /* spots are passed over if they might not fit before this */
    bool is_rim;
    float travel;
    float slack; /* what that travel can do to a squared distance; the search sets it */
};

struct sieve;
typedef uint32_t *sieve_fn(const struct sieve *sieve, const struct stretch *stretches, size_t count,
                           const struct probe *probe, uint32_t *out);

/* The distance test, for this CPU. */
struct sieve {
    sieve_fn *sift;
    uint64_t packings[256]; /* for each mask of eight lanes, their numbers, a byte each */
};

void sieve_init(struct sieve *sieve);

enum {
    MOST_SIEVE_ROUTINES = 3
};

/* Those that this CPU can run, the quickest last. All give the same actors in the same order. */
size_t sieve_routines(sieve_fn *routines[MOST_SIEVE_ROUTINES]);

/* These write actors' indices, each once, and return the end. A few may be of another space. The
 * probe's `out_end` needs SPOTS_SLACK beyond it. */
uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t tier,
                        struct probe probe, uint32_t *out);
uint32_t *nearby_resting(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t tier,
                         struct probe probe, uint32_t *out);

enum nearby_step {
    NEARBY_HEADS,
    NEARBY_SPOTS,
};

/* Starts to load the resting cells around a place, in steps. */
void nearby_prefetch(const struct snapshot *snapshot, const struct place *near, uint32_t space,
                     enum nearby_step step);
