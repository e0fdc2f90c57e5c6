#include "control/world/builder/spots.h"

enum {
    /* Finer than the resting cells: a row of the grid is one run, however many cells it spans. */
    GRID_CELLS_PER_CELL = 4,
    MOVERS_PER_GRID_CELL = 4,
};

static size_t spots_size(uint32_t capacity)
{
    return sizeof(struct spots) +
           ((size_t)SPOT_COLUMNS * capacity + SPOTS_SLACK) * sizeof(union spot_field);
}

static struct spots *spots_create(struct draft *draft, uint32_t count, uint32_t capacity)
{
    struct spots *spots = heap_alloc(draft->heap, spots_size(capacity));
    *spots = (struct spots){.made_in = draft->next->frame, .count = count, .capacity = capacity};
    return spots;
}

static void spots_drop(struct draft *draft, const struct spots *spots)
{
    draft_drop(draft, spots, spots_size(spots->capacity), spots->made_in);
}

static inline void spot_set(union spot_field *field, size_t stride, struct mover mover)
{
    field[SPOT_X * stride].real = mover.x;
    field[SPOT_Y * stride].real = mover.y;
    field[SPOT_Z * stride].real = mover.z;
    field[SPOT_REACH_SQUARED * stride].real = mover.reach_squared;
    field[SPOT_ACTOR * stride].actor = mover.actor;
}

/* Resting cells ------------------------------------------------------------------------------- */

/* The draft's own copy of a cell, with room for `extra` more. */
static struct spots *cell_edit(struct draft *draft, struct spots **cell, uint32_t extra)
{
    struct spots *old = *cell;
    uint32_t count = old ? old->count : 0;
    if (old && old->made_in == draft->next->frame && count + extra <= old->capacity)
        return old;

    *cell = spots_create(draft, count, count + extra * (4 + count / 4));
    if (old) {
        for (size_t column = 0; column < SPOT_COLUMNS; column++)
            memcpy((*cell)->fields + column * (*cell)->capacity, spots_column(old, column),
                   count * sizeof *old->fields);
        spots_drop(draft, old);
    }
    return *cell;
}

uint32_t cell_add(struct draft *draft, uint32_t cell, const struct mover *mover)
{
    struct spots *spots = cell_edit(draft, draft_cell(draft, cell), 1);
    spot_set(spots->fields + spots->count, spots->capacity, *mover);
    return spots->count++;
}

uint32_t cell_remove(struct draft *draft, uint32_t cell, uint32_t spot)
{
    struct spots **entry = draft_cell(draft, cell);
    struct spots *spots = cell_edit(draft, entry, 0);
    spots->count--;
    for (size_t column = 0; column < SPOT_COLUMNS; column++)
        spots->fields[column * spots->capacity + spot] = spots_column(spots, column)[spots->count];

    uint32_t moved = spots_column(spots, SPOT_ACTOR)[spot].actor;
    if (!spots->count) {
        spots_drop(draft, spots);
        *entry = NULL;
    }
    return moved;
}

/* The movers' grid ---------------------------------------------------------------------------- */

static size_t grid_size(uint32_t side)
{
    return sizeof(struct grid) + ((size_t)side * side + 1) * sizeof(uint32_t);
}

/*
 * A counting sort: each start is a count, then its cell's end, and is wound back from there. Only
 * the movers' numbers are scattered, and the columns are then written in order.
 */
static void sort_by_cell(struct grid *grid, struct spots *spots, const struct movers *movers)
{
    uint32_t side = grid->side, *starts = grid->starts, count = movers->count;
    float cells_per_unit = grid->cells_per_unit;
    const struct mover *items = movers->items;
    union spot_field *cells = spots->fields + SPOT_X * (size_t)count;
    union spot_field *order = spots->fields + SPOT_ACTOR * (size_t)count;

    for (uint32_t i = 0; i < count; i++) {
        struct cell cell = cell_at(items[i].x, items[i].y, cells_per_unit, items[i].space);
        cells[i].actor = (cell.y & (side - 1)) * side + (cell.x & (side - 1));
    }
    memset(starts, 0, ((size_t)side * side + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++)
        starts[cells[i].actor]++;
    for (uint32_t cell = 1; cell <= side * side; cell++)
        starts[cell] += starts[cell - 1];
    for (uint32_t i = 0; i < count; i++)
        order[--starts[cells[i].actor]].actor = i;
    for (uint32_t spot = 0; spot < count; spot++)
        spot_set(spots->fields + spot, count, items[order[spot].actor]);
}

struct grid *grid_create(struct draft *draft, const struct movers *movers, float cells_per_unit)
{
    uint32_t side = 1;
    while (side * side * MOVERS_PER_GRID_CELL < movers->count)
        side *= 2;
    struct spots *spots = spots_create(draft, movers->count, movers->count);
    struct grid *grid = heap_alloc(draft->heap, grid_size(side));
    *grid = (struct grid){spots, .cells_per_unit = cells_per_unit, side};
    sort_by_cell(grid, spots, movers);
    return grid;
}

static size_t boxes_size(const struct spots *spots)
{
    return spots->count / BOX_SPOTS * sizeof(struct box);
}

void grid_retire(struct draft *draft, const struct grid *grid)
{
    if (grid->boxes)
        heap_retire(draft->heap, grid->boxes, boxes_size(grid->spots));
    spots_drop(draft, grid->spots);
    heap_retire(draft->heap, grid, grid_size(grid->side));
}

/* Eight at a time and then across, which the compiler makes vectors of. */
static void bound(const union spot_field *fields, float *low, float *high)
{
    float lows[8], highs[8];
    for (size_t i = 0; i < 8; i++)
        lows[i] = highs[i] = fields[i].real;
    for (size_t first = 8; first < BOX_SPOTS; first += 8) {
#pragma GCC unroll 1 /* unrolled, it stays scalar */
        for (size_t i = 0; i < 8; i++) {
            float value = fields[first + i].real;
            lows[i] = value < lows[i] ? value : lows[i];
            highs[i] = value > highs[i] ? value : highs[i];
        }
    }
    *low = lows[0];
    *high = highs[0];
    for (size_t i = 1; i < 8; i++) {
        *low = fminf(*low, lows[i]);
        *high = fmaxf(*high, highs[i]);
    }
}

static const struct box *make_boxes(struct draft *draft, const struct spots *spots)
{
    struct box *boxes = heap_alloc(draft->heap, boxes_size(spots));
    for (size_t box = 0; box < spots->count / BOX_SPOTS; box++)
        for (size_t column = 0; column < SPOT_ACTOR; column++)
            bound(spots_column(spots, column) + box * BOX_SPOTS, &boxes[box].low[column],
                  &boxes[box].high[column]);
    return boxes;
}

void grid_rebuild(struct draft *draft, struct tier *tier, const struct movers *movers)
{
    if (tier->moving)
        grid_retire(draft, tier->moving);
    tier->moving = NULL;
    if (!movers->count)
        return;
    struct grid *grid = grid_create(draft, movers, tier->cells_per_unit * GRID_CELLS_PER_CELL);
    if (movers->count >= BOX_SPOTS)
        grid->boxes = make_boxes(draft, grid->spots);
    tier->moving = grid;
}
