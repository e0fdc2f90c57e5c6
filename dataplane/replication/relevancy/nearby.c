#include "dataplane/replication/relevancy/nearby.h"

#include "dataplane/memory.h"

enum {
    MOST_STRETCHES = 32, /* sifted at a time */
    MOST_PREFETCH_BYTES = 1280,
    LEAST_UNCACHED_SPOTS = 4096,
};

/* How far from `now` an actor that the probe seeks may be. */
static float extent_of(const struct probe *probe, float reach)
{
    if (!probe->is_rim)
        return reach;
    return reach + probe->travel + sqrtf(place_distance_squared(&probe->now, &probe->then));
}

/* Stretches on their way to the sieve. */
struct batch {
    const struct sieve *sieve;
    const struct probe *probe;
    uint32_t *out;
    size_t count, spot_count;
    struct stretch *stretches;
};

static uint32_t *batch_sift(struct batch *batch)
{
    batch->out =
        batch->sieve->sift(batch->sieve, batch->stretches, batch->count, batch->probe, batch->out);
    batch->count = batch->spot_count = 0;
    return batch->out;
}

static inline void batch_add(struct batch *batch, struct stretch stretch)
{
    while (UNLIKELY(batch->count == MOST_STRETCHES ||
                    batch->spot_count + (stretch.end - stretch.begin) >
                        (size_t)(batch->probe->out_end - batch->out))) {
        size_t room = (size_t)(batch->probe->out_end - batch->out);
        if (!batch->count && !room)
            return;
        if (!batch->count) {
            batch->stretches[batch->count++] =
                (struct stretch){stretch.spots, stretch.begin, stretch.begin + (uint32_t)room};
            stretch.begin += (uint32_t)room;
        }
        batch_sift(batch);
    }
    batch->stretches[batch->count++] = stretch;
    batch->spot_count += stretch.end - stretch.begin;
}

static float further(float from, float low, float high)
{
    return from - low > high - from ? low : high;
}

static bool box_is_within(const struct box *box, const struct place *from, float slack)
{
    struct place corner = {.x = further(from->x, box->low[SPOT_X], box->high[SPOT_X]),
                           .y = further(from->y, box->low[SPOT_Y], box->high[SPOT_Y]),
                           .z = further(from->z, box->low[SPOT_Z], box->high[SPOT_Z])};
    return place_distance_squared(&corner, from) + slack < box->low[SPOT_REACH_SQUARED];
}

/* A rim leaves out the boxes that are and were well within range. */
static inline void add_run(struct batch *batch, const struct grid *grid, uint32_t begin,
                           uint32_t end)
{
    const struct probe *probe = batch->probe;
    for (uint32_t box = (begin + BOX_SPOTS - 1) / BOX_SPOTS; probe->is_rim && box < end / BOX_SPOTS;
         box++) {
        if (box_is_within(&grid->boxes[box], &probe->now, probe->slack) &&
            box_is_within(&grid->boxes[box], &probe->then, probe->slack)) {
            if (begin < box * BOX_SPOTS)
                batch_add(batch, (struct stretch){grid->spots, begin, box * BOX_SPOTS});
            begin = (box + 1) * BOX_SPOTS;
        }
    }
    batch_add(batch, (struct stretch){grid->spots, begin, end});
}

uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t tier,
                        struct probe probe, uint32_t *out)
{
    const struct grid *grid = snapshot->tiers[tier].moving;
    if (!grid)
        return out;
    float reach = snapshot->tiers[tier].reach;
    /* The last term is for rounding. */
    probe.slack = probe.travel * (2 * reach + probe.travel) + reach * reach * 0x1p-16F;
    struct patch patch = patch_around(&probe.now, probe.space, extent_of(&probe, reach),
                                      grid->cells_per_unit, grid->side);
    struct stretch stretches[MOST_STRETCHES];
    struct batch batch = {sieve, &probe, out, .stretches = stretches};
    for (uint32_t i = 0; i < patch.height; i++) {
        struct row row = grid_row(grid, patch, i);
        add_run(&batch, grid, row.begin, row.end);
        if (row.wrapped_end)
            add_run(&batch, grid, row.wrapped_begin, row.wrapped_end);
    }
    return batch_sift(&batch);
}

uint32_t *nearby_resting(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t tier,
                         struct probe probe, uint32_t *out)
{
    const struct tier *index = &snapshot->tiers[tier];
    if (!index->resting_count ||
        (probe.is_rim && place_distance_squared(&probe.now, &probe.then) == 0))
        return out;
    probe.travel = probe.slack = 0;
    struct patch patch = patch_around(&probe.now, probe.space, extent_of(&probe, index->reach),
                                      index->cells_per_unit, RESTING_SIDE);
    struct stretch stretches[MOST_STRETCHES];
    struct batch batch = {sieve, &probe, out, .stretches = stretches};
    for (uint32_t y = patch.y; y < patch.y + patch.height; y++) {
        for (uint32_t x = patch.x; x < patch.x + patch.width; x++) {
            const struct spots *spots = snapshot_cell(snapshot, resting_cell_index(tier, x, y));
            if (spots)
                batch_add(&batch, (struct stretch){spots, .end = spots->count});
        }
    }
    return batch_sift(&batch);
}

/* A large world's resting cells are not in the cache. Each step reads what the one before loads. */
static void prefetch_cell(const struct snapshot *snapshot, uint32_t cell, enum nearby_step step)
{
    const struct spots *spots = snapshot_cell(snapshot, cell);
    if (step == NEARBY_HEADS)
        prefetch(spots);
    else if (spots)
        prefetch_bytes(
            (const uint8_t *)spots + CACHE_LINE_BYTES,
            min_u64(sizeof *spots->fields * (SPOT_ACTOR * spots->capacity + spots->count),
                    MOST_PREFETCH_BYTES));
}

void nearby_prefetch(const struct snapshot *snapshot, const struct place *near, uint32_t space,
                     enum nearby_step step)
{
    FOR_EACH_BIT (tier, place_is_located(near) ? snapshot->tier_set : 0) {
        const struct tier *index = &snapshot->tiers[tier];
        if (index->resting_count < LEAST_UNCACHED_SPOTS)
            continue;
        struct patch patch =
            patch_around(near, space, index->reach, index->cells_per_unit, RESTING_SIDE);
        for (uint32_t y = patch.y; y < patch.y + patch.height; y++)
            for (uint32_t x = patch.x; x < patch.x + patch.width; x++)
                prefetch_cell(snapshot, resting_cell_index(tier, x, y), step);
    }
}
