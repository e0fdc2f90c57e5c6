/* A frame names an item by its cell, and a commit by its key. */
#include "control/world/tap/retelling.h"

struct cell_edit {
    uint8_t property;
    bool is_initial;
    uint16_t cell;
    uint32_t size; /* 0: it is empty */
    const uint8_t *item;
};

static struct cell_edit read_edit(struct reader *in)
{
    struct cell_edit edit = {.property = read_u8(in)};
    edit.is_initial = read_u8(in);
    edit.cell = read_u16(in);
    edit.size = read_u32(in);
    edit.item = read_span(in, edit.size);
    return edit;
}

/* The snapshot's cells that these edits may replace are those with a number in the set. */
struct cell_set {
    uint64_t words[MAX_ITEMS / 64];
};

static bool may_change(const struct cell_set *edited, const struct bulk_cell *cell)
{
    return edited->words[cell->number / 64] >> cell->number % 64 & 1 && cell->item &&
           !cell->initial;
}

void retell_revivals(struct pen *pen, uint32_t level, uint32_t first, uint64_t placements)
{
    FOR_EACH_BIT (bit, placements & ~lifetime_razed(pen->sequencer, level, first))
        pen_close(pen, put_u32(pen_open(pen, OPERATION_REVIVE, pen_name(pen, level), 0),
                               first + (uint32_t)bit));
}

/* They come before any item is set, so that a full collection has room. */
static void retell_removals(struct pen *pen, uint32_t index, const struct bulk *before,
                            struct reader edits, uint32_t count)
{
    const struct property *properties = pen_layout(pen, index)->properties;
    struct cell_set edited = {0};
    while (count--) {
        uint16_t cell = read_edit(&edits).cell;
        edited.words[cell / 64] |= bit_at(cell % 64);
    }
    for (const struct bulk_cell *old = before->cells; old < before->cells + before->count; old++) {
        if (!may_change(&edited, old))
            continue;
        if (tracked_is_level(&pen->sequencer->actors[index])) {
            retell_revivals(pen, index,
                            64 * (uint32_t)load_uint(old->item->bytes, sizeof(uint16_t)),
                            load_uint(old->item->bytes + sizeof(uint16_t), sizeof(uint64_t)));
            continue;
        }
        const struct property *property = &properties[old->property];
        const struct items *now = &pen->sequencer->actors[index].annex->bulk[property->offset];
        if (items_find(now, property, old->item->bytes) != NO_CELL)
            continue;
        if (property->key)
            pen_item(pen, index, old->property, ITEM_REMOVE, old->item->bytes,
                     property_size(property->key, old->item->bytes));
        else
            pen_reset_items(pen, index, old->property);
    }
}

/* The placements that a level's cell had as destroyed, if it had the same key. */
static uint64_t razed_before(const struct bulk *before, const struct cell_edit *edit)
{
    const struct bulk_cell *old =
        before && edit->cell < before->count ? &before->cells[edit->cell] : NULL;
    if (!old || !old->item || memcmp(old->item->bytes, edit->item, sizeof(uint16_t)) != 0)
        return 0;
    return load_uint(old->item->bytes + sizeof(uint16_t), sizeof(uint64_t));
}

void retell_bulk(struct retelling *retelling, uint32_t index, struct reader *in)
{
    struct pen *pen = &retelling->pen;
    const struct actor *shown = snapshot_actor(pen->snapshot, index);
    const struct bulk *before = shown && shown->extras ? shown->extras->bulk : NULL;
    bool is_level = tracked_is_level(&pen->sequencer->actors[index]);
    uint32_t count = read_u32(in);

    if (before)
        retell_removals(pen, index, before, *in, count);
    while (count--) {
        struct cell_edit edit = read_edit(in);
        pen->out = edit.is_initial ? retelling->initial : retelling->rest;
        if (edit.size && is_level)
            pen_razes(pen, index, edit.item, razed_before(before, &edit));
        else if (edit.size)
            pen_item(pen, index, edit.property, ITEM_SET, edit.item, edit.size);
    }
}
