#include "dataplane/replication/nearby.h"

#include "dataplane/memory.h"

enum {
    MOST_STRETCHES = 32, /* sifted at a time */
    MOST_PREFETCH_BYTES = 2048,
};

/* The cells that lie within reach: none of a torus twice. */
struct patch {
    uint32_t x, y, width, height;
};

static struct patch patch_around(const struct place *centre, uint32_t space, float reach,
                                 float cells_per_unit, uint32_t side)
{
    struct cell first = cell_at(centre->x - reach, centre->y - reach, cells_per_unit, space);
    struct cell last = cell_at(centre->x + reach, centre->y + reach, cells_per_unit, space);
    return (struct patch){first.x & (side - 1), first.y & (side - 1),
                          (uint32_t)min_u64(last.x - first.x + 1, side),
                          (uint32_t)min_u64(last.y - first.y + 1, side)};
}

uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                        const struct place *from, uint32_t space, uint32_t *out)
{
    const struct grid *grid = snapshot->levels[level].moving;
    if (!grid)
        return out;
    float reach = snapshot->levels[level].reach;
    uint32_t side = grid->side;
    struct patch patch = patch_around(from, space, reach, grid->cells_per_unit, side);
    uint32_t end = patch.x + patch.width;
    struct stretch stretches[MOST_STRETCHES];
    size_t count = 0;

    for (uint32_t i = 0; i < patch.height; i++) {
        const uint32_t *row = grid->starts + (size_t)((patch.y + i) & (side - 1)) * side;
        stretches[count++] = (struct stretch){grid->spots, row[patch.x], row[min_u64(end, side)]};
        if (end > side)
            stretches[count++] = (struct stretch){grid->spots, row[0], row[end - side]};
        if (UNLIKELY(count + 2 > MOST_STRETCHES)) {
            out = sieve->sift(sieve, stretches, count, from, out);
            count = 0;
        }
    }
    return sieve->sift(sieve, stretches, count, from, out);
}

/* A large world's resting cells are not in the cache, so all are asked for before any is read. */
static uint32_t *sift_cells(const struct sieve *sieve, struct stretch *cells, size_t count,
                            const struct place *from, uint32_t *out)
{
    for (size_t i = 0; i < count; i++) {
        cells[i].end = cells[i].spots->count;
        size_t size = sizeof(union spot_field) * SPOT_COLUMNS * cells[i].spots->capacity;
        prefetch_bytes(cells[i].spots->fields, min_u64(size, MOST_PREFETCH_BYTES));
    }
    return sieve->sift(sieve, cells, count, from, out);
}

uint32_t *nearby_resting(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                         const struct place *from, uint32_t space, uint32_t *out)
{
    const struct level *index = &snapshot->levels[level];
    if (!index->resting_count)
        return out;
    struct patch patch =
        patch_around(from, space, index->reach, index->cells_per_unit, RESTING_SIDE);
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
                out = sift_cells(sieve, cells, count, from, out);
                count = 0;
            }
        }
    }
    return sift_cells(sieve, cells, count, from, out);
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
