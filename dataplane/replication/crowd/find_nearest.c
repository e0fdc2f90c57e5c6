/*
 * A class's nearest: a search of a circle a little wider than the last one that held them, and a
 * choice by rings of equal area. Within the outermost ring that is chosen from, any will do.
 */
#include "dataplane/replication/stages.h"

enum {
    RINGS = 64
};

struct candidates {
    uint64_t *entries; /* each a ring, and in the low half an actor */
    uint32_t count;
};

static inline void add_spots(const struct tick *tick, const struct spots *spots, uint32_t begin,
                             uint32_t end, const struct place *eye, float radius,
                             struct candidates *found)
{
    const union spot_field *xs = spots_column(spots, SPOT_X), *ys = spots_column(spots, SPOT_Y),
                           *zs = spots_column(spots, SPOT_Z);
    float rings_per_area = (RINGS - 1) / (radius * radius), most = radius * radius;
    uint32_t space = tick->viewer.view->space, count = found->count;
    end = (uint32_t)min_u64(end, begin + (MAX_CHANNELS - count));
    for (uint32_t at = begin; at < end; at++) {
        struct place place = {.x = xs[at].real, .y = ys[at].real, .z = zs[at].real};
        float distance = place_distance_squared(&place, eye);
        uint32_t ring = (uint32_t)((distance < most ? distance : most) * rings_per_area);
        bool is_own = tick->viewer.count == 1 || viewer_distance(&tick->viewer, &place) == distance;
        found->entries[count] = (uint64_t)ring << 32 | spots_column(spots, SPOT_ACTOR)[at].actor;
        count += (distance <= most) & (spots_column(spots, SPOT_SPACE)[at].space == space) & is_own;
    }
    found->count = count;
}

static void keep_entitled(const struct tick *tick, struct candidates *found)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        found->entries[count] = found->entries[i];
        count += verdict_admits(
            relevancy_entitlement(tick->snapshot, &tick->viewer, (uint32_t)found->entries[i]),
            true);
    }
    found->count = count;
}

/* A viewer finds those that are nearer to no other. */
static struct candidates find_within(const struct tick *tick, const struct grid *grid, float radius)
{
    struct candidates found = {.entries = tick->replicator->ranks};
    for (uint32_t viewer = 0; viewer < tick->viewer.count; viewer++) {
        if (!place_is_located(&tick->viewer.places[viewer]))
            continue;
        const struct place *eye = &tick->viewer.places[viewer];
        struct patch patch =
            patch_around(eye, tick->viewer.view->space, radius, grid->cells_per_unit, grid->side);
        for (uint32_t i = 0; i < patch.height; i++) {
            struct row row = grid_row(grid, patch, i);
            add_spots(tick, grid->spots, row.begin, row.end, eye, radius, &found);
            if (row.wrapped_end)
                add_spots(tick, grid->spots, row.wrapped_begin, row.wrapped_end, eye, radius,
                          &found);
        }
    }
    if (tick->snapshot->has_traits)
        keep_entitled(tick, &found);
    return found;
}

/* Returns the last ring that it takes from. */
static unsigned choose(struct candidates found, uint32_t wanted, uint32_t *actors)
{
    uint32_t sizes[RINGS] = {0};
    for (uint32_t i = 0; i < found.count; i++)
        sizes[found.entries[i] >> 32]++;
    unsigned last = 0;
    uint32_t from_last = wanted;
    for (; sizes[last] < from_last; last++)
        from_last -= sizes[last];

    for (uint32_t i = 0, chosen = 0; chosen < wanted; i++) {
        uint64_t ring = found.entries[i] >> 32;
        bool is_in_last = (ring == last) & (from_last != 0);
        actors[chosen] = (uint32_t)found.entries[i];
        chosen += (ring < last) | is_in_last;
        from_last -= is_in_last;
    }
    return last;
}

static uint32_t find_in_class(struct tick *tick, const struct crowd_grid *crowd, uint32_t most,
                              uint32_t *actors)
{
    float *radii = tick->recipient->crowd.radii;
    float *hint = &radii[crowd->cls->index % COUNT_OF(tick->recipient->crowd.radii)];
    float cull = crowd->cls->cull_distance, radius = fminf(fmaxf(*hint, cull / 256), cull);
    uint32_t wanted = (uint32_t)min_u64(crowd->cls->nearest, most);
    struct candidates found;
    while ((found = find_within(tick, crowd->grid, radius)).count < wanted && radius < cull)
        radius = fminf(1.5F * radius, cull);

    bool has_enough = found.count >= wanted;
    wanted = (uint32_t)min_u64(wanted, found.count);
    unsigned last = choose(found, wanted, actors);
    *hint = has_enough ? 1.15F * radius * sqrtf((float)(last + 1) / (RINGS - 1)) : cull;
    return wanted;
}

uint32_t find_nearest(struct tick *tick, uint32_t *actors)
{
    const struct crowds *crowds = tick->snapshot->crowds;
    uint32_t count = 0;
    for (uint32_t i = 0; crowds && i < crowds->count && count < MAX_NEAREST; i++)
        count += find_in_class(tick, &crowds->classes[i], MAX_NEAREST - count, actors + count);
    return count;
}
