#include "control/world/sequencer/bulk_cells.h"

#include <stdlib.h>

#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"

/* A cell is noted as the four bytes that name it in an ENTRY_BULK. */
static uint32_t name_of(uint8_t property, bool initial, uint32_t cell)
{
    return property | (uint32_t)initial << 8 | cell << 16;
}

static void note(struct annex *annex, uint32_t name)
{
    if (map_get(&annex->edited, name) != MAP_NONE)
        return;
    must(map_put(&annex->edited, name, 0));
    indices_push(&annex->edits, name);
}

static bool sends_current(const struct property *property)
{
    return property->section != THRONG_CONDITION_INITIAL_ONLY &&
           property->section != THRONG_CONDITION_NEVER;
}

static bool sends_initial(const struct property *property)
{
    return property->section == THRONG_CONDITION_INITIAL_ONLY ||
           property->section == THRONG_CONDITION_INITIAL_OR_OWNER;
}

static void replace(struct annex *annex, const struct throng_class *layout, uint8_t number,
                    uint32_t cell, struct stored_item *item)
{
    const struct property *property = &layout->properties[number];
    must(items_exchange(&annex->bulk[property->offset], property, cell, &item));
    free(item);
    annex->revision++;
    if (sends_current(property))
        note(annex, name_of(number, false, cell));
}

void cells_set(struct tracked *actor, const struct throng_class *layout, uint8_t property,
               struct stored_item *item)
{
    const struct property *shape = &layout->properties[property];
    struct items *items = &actor->annex->bulk[shape->offset];
    uint32_t cell = items_cell_for(items, shape, item->bytes);
    const struct stored_item *old = items_at(items, cell);
    if (cell >= MAX_ITEMS ||
        (old && old->size == item->size && memcmp(old->bytes, item->bytes, item->size) == 0)) {
        free(item);
        return;
    }
    /* An owner that goes back to the initial items must be told that this cell is not of them. */
    if (shape->key && shape->section == THRONG_CONDITION_INITIAL_OR_OWNER && cell >= items->end &&
        (!actor->is_new || actor->has_initial))
        note(actor->annex, name_of(property, true, cell));
    replace(actor->annex, layout, property, cell, item);
}

void cells_remove(struct tracked *actor, const struct throng_class *layout, uint8_t property,
                  const uint8_t *key)
{
    const struct property *shape = &layout->properties[property];
    const struct items *items = &actor->annex->bulk[shape->offset];
    uint32_t first = key ? items_find(items, shape, key) : 0;
    for (uint32_t cell = first; cell < items->end && (!key || cell == first); cell++)
        if (items_at(items, cell))
            replace(actor->annex, layout, property, cell, NULL);
}

/* Stating them anew --------------------------------------------------------------------------- */

static void swap_items(struct annex *one, struct annex *other, const struct throng_class *layout)
{
    struct indices edits = one->edits;
    struct map edited = one->edited;
    one->edits = other->edits;
    one->edited = other->edited;
    other->edits = edits;
    other->edited = edited;
    for (uint32_t i = 0; i < layout->bulk_count; i++) {
        struct items items = one->bulk[i];
        one->bulk[i] = other->bulk[i];
        other->bulk[i] = items;
    }
}

struct annex *cells_set_aside(struct tracked *actor, const struct throng_class *layout)
{
    struct annex *former =
        must_have(calloc(1, sizeof *former + layout->bulk_count * sizeof *former->bulk));
    swap_items(actor->annex, former, layout);
    return former;
}

/* It removes first, so that new items take the cells that are freed. */
static void become(struct tracked *actor, const struct throng_class *layout, uint8_t number,
                   const struct items *stated)
{
    const struct property *property = &layout->properties[number];
    const struct items *items = &actor->annex->bulk[property->offset];
    for (uint32_t cell = 0; cell < items->end; cell++) {
        const struct stored_item *item = items_at(items, cell);
        if (item &&
            !items_at(stated, property->key ? items_find(stated, property, item->bytes) : 0))
            replace(actor->annex, layout, number, cell, NULL);
    }
    for (uint32_t cell = 0; cell < stated->end; cell++) {
        const struct stored_item *item = items_at(stated, cell);
        if (item)
            cells_set(actor, layout, number,
                      must_have(stored_item_create(NULL, item->bytes, item->size)));
    }
}

void cells_reconcile(struct tracked *actor, const struct throng_class *layout, struct annex *former)
{
    swap_items(actor->annex, former, layout);
    struct annex *stated = former;
    for (uint32_t number = 0; number < layout->property_count; number++)
        if (layout->properties[number].bulk)
            become(actor, layout, (uint8_t)number,
                   &stated->bulk[layout->properties[number].offset]);
    annex_destroy(layout, stated);
}

/* Entries ------------------------------------------------------------------------------------- */

struct entry_writer {
    struct buffer *entries;
    size_t start;
    uint32_t actor, count;
};

static void put_cell(struct entry_writer *writer, uint32_t name, const struct stored_item *item)
{
    struct buffer *entries = writer->entries;
    if (!writer->count++) {
        buffer_advance(
            entries, put_u32(put_u32(put_u8(entry_begin(entries), ENTRY_BULK), writer->actor), 0));
        writer->start = entries->size;
    }
    put_u32(entries->data + writer->start - sizeof writer->count, writer->count);
    buffer_advance(entries, put_u32(put_u32(entry_begin(entries), name), item ? item->size : 0));
    if (item)
        must(buffer_append(entries, item->bytes, item->size));
}

void cells_put_initial(const struct sequencer *sequencer, uint32_t index, struct buffer *entries)
{
    const struct tracked *actor = &sequencer->actors[index];
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    struct entry_writer writer = {entries, .actor = index};
    for (uint32_t number = 0; layout->bulk_count && number < layout->property_count; number++) {
        const struct property *property = &layout->properties[number];
        if (!property->bulk)
            continue;
        /* A value that is never written must arrive all the same. */
        if (!property->key && sends_current(property))
            note(actor->annex, name_of((uint8_t)number, false, 0));
        const struct items *items = &actor->annex->bulk[property->offset];
        for (uint32_t cell = 0; sends_initial(property) && cell < (property->key ? items->end : 1);
             cell++)
            put_cell(&writer, name_of((uint8_t)number, true, cell), items_at(items, cell));
    }
}

void cells_put_edits(const struct sequencer *sequencer, uint32_t index, struct buffer *entries)
{
    const struct tracked *actor = &sequencer->actors[index];
    const struct property *properties = sequencer_layout(sequencer, actor)->properties;
    struct annex *annex = actor->annex;
    struct entry_writer writer = {entries, .actor = index};
    for (uint32_t i = 0; i < annex->edits.count; i++) {
        uint32_t name = annex->edits.items[i];
        const struct items *items = &annex->bulk[properties[(uint8_t)name].offset];
        put_cell(&writer, name, name >> 8 & 1 ? NULL : items_at(items, name >> 16));
    }
    annex->edits.count = 0;
    map_free(&annex->edited);
}
