#include "control/world/builder/extras.h"

#include "control/world/builder/changelist.h"
#include "protocol/base/map.h"

/* Bulk ---------------------------------------------------------------------------------------- */

static size_t bulk_size(uint32_t count)
{
    return sizeof(struct bulk) + count * sizeof(struct bulk_cell);
}

static uint32_t name_of(const struct bulk_cell *cell)
{
    return cell->property | (uint32_t)cell->initial << 8 | (uint32_t)cell->number << 16;
}

static void retire_item(struct draft *draft, const struct bulk_item *item)
{
    if (item)
        heap_retire_pinnable(draft->heap, item, sizeof *item + item->size);
}

static struct bulk_cell read_cell(struct draft *draft, struct reader *in)
{
    struct bulk_cell cell = {.version = (uint32_t)draft->next->frame, .property = read_u8(in)};
    cell.initial = read_u8(in);
    cell.number = read_u16(in);
    uint32_t size = read_u32(in);
    if (size) {
        cell.item = heap_alloc(draft->heap, sizeof *cell.item + size);
        *cell.item = (struct bulk_item){.size = size};
        read_bytes(in, cell.item->bytes, size);
    }
    return cell;
}

/* `unplaced` gives the place in `edits` of each by its name, and ends with the new cells alone. */
static const struct bulk *merge(struct draft *draft, const struct bulk *old,
                                const struct bulk_cell *edits, uint32_t count, struct map *unplaced)
{
    uint32_t old_count = old ? old->count : 0, new_count = count;
    for (uint32_t i = 0; i < old_count; i++)
        new_count -= map_get(unplaced, name_of(&old->cells[i])) != MAP_NONE;

    struct bulk *bulk = heap_alloc(draft->heap, bulk_size(old_count + new_count));
    for (bulk->count = 0; bulk->count < old_count; bulk->count++) {
        const struct bulk_cell *cell = &old->cells[bulk->count];
        uint32_t edit = map_get(unplaced, name_of(cell));
        bulk->cells[bulk->count] = edit == MAP_NONE ? *cell : edits[edit];
        if (edit != MAP_NONE) {
            retire_item(draft, cell->item);
            map_remove(unplaced, name_of(cell));
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (map_get(unplaced, name_of(&edits[i])) != MAP_NONE)
            bulk->cells[bulk->count++] = edits[i];
    if (old)
        heap_retire(draft->heap, old, bulk_size(old_count));
    return bulk;
}

void extras_edit_bulk(struct draft *draft, struct edit edit, struct reader *in)
{
    uint32_t count = read_u32(in);
    struct bulk_cell *edits = heap_alloc(draft->heap, count * sizeof *edits);
    struct map unplaced = {0};
    for (uint32_t i = 0; i < count; i++) {
        edits[i] = read_cell(draft, in);
        must(map_put(&unplaced, name_of(&edits[i]), i));
    }
    struct extras extras = extras_of(edit);
    extras.bulk = merge(draft, extras.bulk, edits, count, &unplaced);
    extras.changed = draft->next->frame;
    encode_extras(draft, edit, &extras);
    heap_free(draft->heap, edits, count * sizeof *edits);
    map_free(&unplaced);
}

/* The rest ------------------------------------------------------------------------------------ */

static size_t placement_size(const struct actor *actor)
{
    return sizeof(struct placement) + actor->cls->layout->state_size;
}

void extras_place(struct draft *draft, struct edit edit, struct reader *in)
{
    const struct actor *actor = edit.entry->actor;
    struct placement *placement = heap_alloc(draft->heap, placement_size(actor));
    placement->level_key = read_u64(in);
    placement->level_hash = read_u64(in);
    placement->number = read_u32(in);
    decode_state(actor, placement->state);
    encode_extras(draft, edit, &(struct extras){.placement = placement});
    draft->next->has_traits = true;
}

void extras_adopt(struct draft *draft, struct edit edit, uint32_t outer)
{
    const struct actor *actor = snapshot_actor(draft->next, outer);
    struct extras extras = extras_of(edit);
    extras.outer = actor->guid;
    extras.placement = actor->extras ? actor->extras->placement : NULL;
    encode_extras(draft, edit, &extras);
}

void extras_urge(struct draft *draft, struct edit edit)
{
    struct extras extras = extras_of(edit);
    extras.urged = draft->next->frame;
    encode_extras(draft, edit, &extras);
}

void extras_retire(struct draft *draft, const struct actor *actor)
{
    const struct extras *extras = actor->extras;
    if (!extras)
        return;
    if (extras->placement && !extras->outer)
        heap_retire(draft->heap, extras->placement, placement_size(actor));
    if (!extras->bulk)
        return;
    for (uint32_t i = 0; i < extras->bulk->count; i++)
        retire_item(draft, extras->bulk->cells[i].item);
    heap_retire(draft->heap, extras->bulk, bulk_size(extras->bulk->count));
}
