#include "control/world/neighbours/atlas.h"

static uint32_t cell_index(uint32_t x, uint32_t y)
{
    return y % ATLAS_SIDE * ATLAS_SIDE + x % ATLAS_SIDE;
}

void atlas_remove(struct atlas *atlas, uint32_t actor)
{
    if (actor >= atlas->capacity || !atlas->entries[actor].cell)
        return;
    struct atlas_entry entry = atlas->entries[actor];
    *(entry.previous ? &atlas->entries[entry.previous - 1].next : &atlas->firsts[entry.cell - 1]) =
        entry.next;
    if (entry.next)
        atlas->entries[entry.next - 1].previous = entry.previous;
    atlas->entries[actor].cell = 0;
}

void atlas_file(struct atlas *atlas, uint32_t actor, uint32_t space, const struct place *place)
{
    struct place at = place_is_located(place) ? *place : (struct place){0};
    struct cell cell = cell_at(at.x, at.y, atlas->cells_per_unit, space);
    uint32_t index = cell_index(cell.x, cell.y), *first = &atlas->firsts[index];
    MUST_GROW(atlas->entries, atlas->capacity, actor + 1);
    if (LIKELY(atlas->entries[actor].cell == index + 1))
        return;
    atlas_remove(atlas, actor);
    atlas->entries[actor] = (struct atlas_entry){index + 1, .next = *first};
    if (*first)
        atlas->entries[*first - 1].previous = actor + 1;
    *first = actor + 1;
}

void atlas_find(const struct atlas *atlas, const struct region *region, struct indices *found)
{
    float scale = atlas->cells_per_unit;
    struct cell low = cell_at(region->low[0], region->low[1], scale, region->space);
    struct cell high = cell_at(region->high[0], region->high[1], scale, region->space);
    for (uint32_t y = 0; y <= high.y - low.y && y < ATLAS_SIDE; y++)
        for (uint32_t x = 0; x <= high.x - low.x && x < ATLAS_SIDE; x++)
            for (uint32_t link = atlas->firsts[cell_index(low.x + x, low.y + y)]; link;
                 link = atlas->entries[link - 1].next)
                indices_push(found, link - 1);
}
