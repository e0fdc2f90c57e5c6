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

static void retire_item(struct draft *draft, const struct stored_item *item)
{
    if (item)
        heap_retire(draft->heap, item, sizeof *item + item->size);
}

static struct bulk_cell read_cell(struct heap *heap, struct reader *in)
{
    struct bulk_cell cell = {.property = read_u8(in)};
    cell.initial = read_u8(in);
    cell.number = read_u16(in);
    uint32_t size = read_u32(in);
    if (size) {
        struct stored_item *item = heap_alloc(heap, sizeof *item + size);
        item->size = size;
        read_bytes(in, item->bytes, size);
        cell.item = item;
    }
    return cell;
}

/*
 * The cells that were not edited keep their order, and the edited follow. One that has grown too
 * old to compare counts as edited.
 */
static const struct bulk *merge(struct draft *draft, const struct bulk *old, struct buffer *edits,
                                const struct map *edited)
{
    uint32_t serial = bulk_newest(old), old_count = old ? old->count : 0;
    uint32_t count = old_count + edited->count;
    for (uint32_t i = 0; i < old_count; i++)
        count -= map_get(edited, name_of(&old->cells[i])) != MAP_NONE;

    struct bulk *bulk = heap_alloc(draft->heap, bulk_size(count));
    bulk->count = 0;
    for (uint32_t i = 0; i < old_count; i++) {
        const struct bulk_cell *cell = &old->cells[i];
        if (map_get(edited, name_of(cell)) != MAP_NONE)
            retire_item(draft, cell->item);
        else if (serial - cell->serial > 1U << 30)
            must(buffer_append(edits, cell, sizeof *cell));
        else
            bulk->cells[bulk->count++] = *cell;
    }
    put_bytes((uint8_t *)&bulk->cells[bulk->count], edits->data, edits->size);
    while (bulk->count < count)
        bulk->cells[bulk->count++].serial = ++serial;
    if (old)
        heap_retire(draft->heap, old, bulk_size(old_count));
    return bulk;
}

void extras_edit_bulk(struct draft *draft, struct edit edit, struct reader *in)
{
    struct buffer edits = {0};
    struct map edited = {0};
    for (uint32_t left = read_u32(in); left; left--) {
        struct bulk_cell cell = read_cell(draft->heap, in);
        must(buffer_append(&edits, &cell, sizeof cell) && map_put(&edited, name_of(&cell), 0));
    }
    struct extras extras = extras_of(edit);
    extras.bulk = merge(draft, extras.bulk, &edits, &edited);
    extras.changed = draft->next->frame;
    encode_extras(draft, edit, &extras);
    buffer_free(&edits);
    map_free(&edited);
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
