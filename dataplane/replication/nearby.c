#include "dataplane/replication/nearby.h"

#include "dataplane/memory.h"

enum {
    MOST_STRETCHES = 32, /* sifted at a time */
    MOST_PREFETCH_BYTES = 2048,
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
    size_t count;
    struct stretch *stretches;
};

static inline void batch_add(struct batch *batch, struct stretch stretch)
{
    batch->stretches[batch->count++] = stretch;
    if (UNLIKELY(batch->count == MOST_STRETCHES)) {
        batch->out = batch->sieve->sift(batch->sieve, batch->stretches, batch->count, batch->probe,
                                        batch->out);
        batch->count = 0;
    }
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

uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                        struct probe probe, uint32_t *out)
{
    const struct grid *grid = snapshot->levels[level].moving;
    if (!grid)
        return out;
    float reach = snapshot->levels[level].reach;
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
    return sieve->sift(sieve, stretches, batch.count, &probe, batch.out);
}

/* A large world's resting cells are not in the cache, so all are asked for before any is read. */
static uint32_t *sift_cells(const struct sieve *sieve, struct stretch *cells, size_t count,
                            const struct probe *probe, uint32_t *out)
{
    for (size_t i = 0; i < count; i++) {
        cells[i].end = cells[i].spots->count;
        size_t size = sizeof(union spot_field) * SPOT_COLUMNS * cells[i].spots->capacity;
        prefetch_bytes(cells[i].spots->fields, min_u64(size, MOST_PREFETCH_BYTES));
    }
    return sieve->sift(sieve, cells, count, probe, out);
}

uint32_t *nearby_resting(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                         struct probe probe, uint32_t *out)
{
    const struct level *index = &snapshot->levels[level];
    if (!index->resting_count ||
        (probe.is_rim && place_distance_squared(&probe.now, &probe.then) == 0))
        return out;
    probe.travel = probe.slack = 0;
    struct patch patch = patch_around(&probe.now, probe.space, extent_of(&probe, index->reach),
                                      index->cells_per_unit, RESTING_SIDE);
    struct stretch cells[MOST_STRETCHES];
    size_t count = 0;

    for (uint32_t y = patch.y; y < patch.y + patch.height; y++) {
        for (uint32_t x = patch.x; x < patch.x + patch.width; x++) {
            const struct spots *spots = snapshot_cell(snapshot, resting_cell_index(level, x, y));
            if (!spots)
                continue;
            __builtin_prefetch(spots);
            cells[count++] = (struct stretch){.spots = spots};
            if (UNLIKELY(count == MOST_STRETCHES)) {
                out = sift_cells(sieve, cells, count, &probe, out);
                count = 0;
            }
        }
    }
    return sift_cells(sieve, cells, count, &probe, out);
}

void nearby_prefetch(const struct snapshot *snapshot, const struct place *near, uint32_t space)
{
    FOR_EACH_BIT (level, place_is_located(near) ? snapshot->level_set : 0) {
        const struct level *index = &snapshot->levels[level];
        struct cell cell = cell_at(near->x, near->y, index->cells_per_unit, space);
        for (uint32_t i = 0; index->resting_count && i < 9; i++)
            __builtin_prefetch(snapshot_cell(
                snapshot, resting_cell_index(level, cell.x - 1 + i % 3, cell.y - 1 + i / 3)));
    }
}
