#include "dataplane/replication/nearby.h"

#include "dataplane/memory.h"

enum {
    MOST_STRETCHES = 32, /* sifted at a time */
    MOST_PREFETCH_BYTES = 2048,
};

/* The cells along one axis that lie within reach: none of a torus twice. */
struct span {
    uint32_t first, count;
};

static struct span span_around(float centre, float reach, float cells_per_unit, uint32_t side)
{
    int32_t first = cell_of(centre - reach, cells_per_unit);
    int64_t count = (int64_t)cell_of(centre + reach, cells_per_unit) - first + 1;
    return (struct span){(uint32_t)first & (side - 1), (uint32_t)min_u64((uint64_t)count, side)};
}

uint32_t *nearby_moving(const struct sieve *sieve, const struct snapshot *snapshot, uint32_t level,
                        const struct place *from, uint32_t *out)
{
    const struct grid *grid = snapshot->levels[level].moving;
    if (!grid)
        return out;
    float reach = snapshot->levels[level].reach;
    uint32_t side = grid->side;
    struct span across = span_around(from->x, reach, grid->cells_per_unit, side);
    struct span down = span_around(from->y, reach, grid->cells_per_unit, side);
    uint32_t end = across.first + across.count;
    struct stretch stretches[MOST_STRETCHES];
    size_t count = 0;

    for (uint32_t i = 0; i < down.count; i++) {
        const uint32_t *row = grid->starts + (size_t)((down.first + i) & (side - 1)) * side;
        stretches[count++] =
            (struct stretch){grid->spots, row[across.first], row[min_u64(end, side)]};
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
                         const struct place *from, uint32_t *out)
{
    const struct level *index = &snapshot->levels[level];
    if (!index->resting_count)
        return out;
    struct span across = span_around(from->x, index->reach, index->cells_per_unit, RESTING_SIDE);
    struct span down = span_around(from->y, index->reach, index->cells_per_unit, RESTING_SIDE);
    struct stretch cells[MOST_STRETCHES];
    size_t count = 0;

    for (uint32_t y = down.first; y < down.first + down.count; y++) {
        for (uint32_t x = across.first; x < across.first + across.count; x++) {
            const struct spots *spots =
                snapshot_cell(snapshot, resting_cell_index(level, (int32_t)x, (int32_t)y));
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

void nearby_prefetch(const struct snapshot *snapshot, const struct place *near)
{
    FOR_EACH_BIT (level, place_is_located(near) ? snapshot->level_set : 0) {
        const struct level *index = &snapshot->levels[level];
        int32_t x = cell_of(near->x, index->cells_per_unit) - 1;
        int32_t y = cell_of(near->y, index->cells_per_unit) - 1;
        for (int32_t i = 0; index->resting_count && i < 9; i++)
            __builtin_prefetch(
                snapshot_cell(snapshot, resting_cell_index(level, x + i % 3, y + i / 3)));
    }
}
