/* One neighbour as one onlooker was last told of it, and the records that bring that up to date. */
#include <stdlib.h>

#include "control/world/neighbours/lookout.h"

enum {
    IDENTITY_BYTES = 2 + 8 + 8 + 4,
    STANDING_BYTES = 1 + 8 + 2 + 8 * TRAIT_COUNT,
    CELL_HEAD_BYTES = 1 + 1 + 2 + 4,
    /* An actor's items may come to more than any message holds. */
    LAST_ITEM_AT_BYTES = 4 << 20,
};

/* One bulk property's items, by the sequencer's numbers for their cells. */
struct drawn_items {
    struct stored_item **cells;
    uint32_t capacity;
};

struct sketch {
    struct sketch *next;
    uint64_t ruled, revision; /* of the snapshot's actor, and of the annex */
    struct drawn_items *bulk;
    uint8_t seat;
    uint8_t state[];
};

static struct sketch **link_to(const struct lookout *lookout, const struct onlooker *onlooker,
                               uint32_t index)
{
    struct sketch **link = &lookout->watched[index].sketches;
    while (*link && (*link)->seat != onlooker->seat)
        link = &(*link)->next;
    return link;
}

/* Records ------------------------------------------------------------------------------------- */

static uint8_t *reserve(struct buffer *records, size_t size)
{
    return must_have(buffer_reserve(records, size));
}

static uint8_t *put_head(uint8_t *at, enum neighbour_record type, uint64_t subject, size_t size)
{
    return put_u32(put_u64(put_u8(at, type), subject), (uint32_t)size);
}

static void put_record(struct buffer *records, enum neighbour_record type, uint64_t subject,
                       const void *body, size_t size)
{
    uint8_t *at = put_head(reserve(records, NEIGHBOUR_HEAD_BYTES + size), type, subject, size);
    buffer_advance(records, put_bytes(at, body, size));
}

void sketches_reset(struct onlooker *onlooker)
{
    put_record(&onlooker->records, NEIGHBOUR_RESET, 0, "", 0);
}

static void tell_class(struct onlooker *onlooker, uint16_t number, const char *path)
{
    uint64_t *told = &onlooker->classes_told[number / 64];
    if (!(*told >> number % 64 & 1))
        put_record(&onlooker->records, NEIGHBOUR_CLASS, number, path, strlen(path));
    *told |= bit_at(number % 64);
}

/* Parts --------------------------------------------------------------------------------------- */

static uint8_t *put_identity(uint8_t *at, const struct tracked *actors, const struct tracked *actor)
{
    const struct annex *annex = actor->annex;
    bool is_placed = annex && annex->placement;
    at = put_u16(at, actor->cls);
    at = put_u64(at, tracked_is_subobject(actor) ? actors[annex->outer].guid : 0);
    at = put_u64(at, is_placed ? annex->level_key : 0);
    return put_u32(at, is_placed ? annex->placement - 1 : 0);
}

/* A subobject has its actor's, but for one trait. */
static uint8_t *put_standing(uint8_t *at, const struct world *world, uint32_t index)
{
    const struct tracked *actors = world->sequencer.actors;
    uint32_t bearer = tracked_is_subobject(&actors[index]) ? actors[index].annex->outer : index;
    uint8_t *set_at = put_u64(put_u8(at, PART_STANDING), actors[bearer].owner);
    uint16_t set = 0;
    at = set_at + sizeof set;
    for (unsigned trait = 0; world->builder.standings.by_actor[index] && trait < TRAIT_COUNT;
         trait++) {
        uint64_t bits =
            world_actor_trait(world, trait == THRONG_TRAIT_CUSTOM ? index : bearer, trait);
        if (bits) {
            at = put_u64(at, bits);
            set |= (uint16_t)bit_at(trait);
        }
    }
    put_u16(set_at, set);
    return at;
}

static uint8_t *put_values(uint8_t *at, const struct throng_class *layout, const uint8_t *state,
                           uint8_t *drawn)
{
    for (uint32_t number = 0; number < layout->property_count; number++) {
        const struct property *property = &layout->properties[number];
        if (property->bulk ||
            property_equal(property, state + property->offset, drawn + property->offset))
            continue;
        property_copy(property, drawn + property->offset, state + property->offset);
        at = put_u8(put_u8(at, PART_VALUE), (uint8_t)number);
        at = property_copy(property, at, state + property->offset);
    }
    return at;
}

static bool put_cells(struct buffer *records, uint8_t number, const struct items *items,
                      struct drawn_items *drawn)
{
    MUST_GROW(drawn->cells, drawn->capacity, items->end);
    for (uint32_t cell = 0; cell < drawn->capacity; cell++) {
        const struct stored_item *item = items_at(items, cell);
        struct stored_item **copy = &drawn->cells[cell];
        if (item ? stored_item_is(*copy, item->bytes, item->size) : !*copy)
            continue;
        if (records->size >= LAST_ITEM_AT_BYTES)
            return false;
        free(*copy);
        *copy = item ? must_have(stored_item_create(NULL, item->bytes, item->size)) : NULL;
        uint8_t *at = put_u8(put_u8(reserve(records, CELL_HEAD_BYTES), PART_CELL), number);
        buffer_advance(records, put_u32(put_u16(at, (uint16_t)cell), item ? item->size : 0));
        if (item)
            must(buffer_append(records, item->bytes, item->size));
    }
    return true;
}

static bool put_bulk(struct buffer *records, const struct throng_class *layout,
                     const struct annex *annex, struct sketch *sketch)
{
    if (!layout->bulk_count || sketch->revision == annex->revision)
        return true;
    for (uint32_t i = 0; i < layout->bulk_count; i++)
        if (!put_cells(records, (uint8_t)(layout->bulk[i] - layout->properties), &annex->bulk[i],
                       &sketch->bulk[i]))
            return false;
    sketch->revision = annex->revision;
    return true;
}

/* Sketches ------------------------------------------------------------------------------------ */

static struct sketch *sketch_create(const struct throng_class *layout, uint8_t seat)
{
    struct sketch *sketch = must_have(malloc(sizeof *sketch + layout->state_size));
    *sketch = (struct sketch){.ruled = UINT64_MAX, .revision = UINT64_MAX, .seat = seat};
    if (layout->bulk_count)
        sketch->bulk = must_have(calloc(layout->bulk_count, sizeof *sketch->bulk));
    put_bytes(sketch->state, layout->defaults, layout->state_size);
    return sketch;
}

bool sketch_draw(struct lookout *lookout, struct onlooker *onlooker, uint32_t index)
{
    const struct world *world = lookout->world;
    const struct tracked *actors = world->sequencer.actors, *actor = &actors[index];
    const struct throng_class *layout = sequencer_layout(&world->sequencer, actor);
    struct sketch **link = link_to(lookout, onlooker, index);
    struct buffer *records = &onlooker->records;
    bool enters = !*link;
    if (enters) {
        *link = sketch_create(layout, onlooker->seat);
        lookout->watched[index].holders |= bit_at(onlooker->seat);
        tell_class(onlooker, actor->cls, layout->spec.path);
    }
    struct sketch *sketch = *link;
    size_t start = records->size;
    uint8_t *at = reserve(records, NEIGHBOUR_HEAD_BYTES + IDENTITY_BYTES + STANDING_BYTES +
                                       2UL * layout->property_count + layout->state_size) +
                  NEIGHBOUR_HEAD_BYTES;
    uint64_t ruled = snapshot_actor(world->builder.draft.published, index)->ruled;
    if (enters)
        at = put_identity(at, actors, actor);
    if (sketch->ruled != ruled)
        at = put_standing(at, world, index);
    sketch->ruled = ruled;
    buffer_advance(records, put_values(at, layout, actor->state, sketch->state));
    bool is_complete = put_bulk(records, layout, actor->annex, sketch);

    size_t size = records->size - start - NEIGHBOUR_HEAD_BYTES;
    put_head(records->data + start, enters ? NEIGHBOUR_ENTER : NEIGHBOUR_CHANGE, actor->guid, size);
    if (!size)
        records->size = start;
    return is_complete;
}

void sketch_free(struct lookout *lookout, const struct onlooker *onlooker, uint32_t index)
{
    const struct sequencer *sequencer = &lookout->world->sequencer;
    struct sketch **link = link_to(lookout, onlooker, index), *sketch = *link;
    assert(sketch);
    *link = sketch->next;
    lookout->watched[index].holders &= ~bit_at(onlooker->seat);
    for (uint32_t i = sequencer_layout(sequencer, &sequencer->actors[index])->bulk_count; i--;) {
        for (uint32_t cell = 0; cell < sketch->bulk[i].capacity; cell++)
            free(sketch->bulk[i].cells[cell]);
        free(sketch->bulk[i].cells);
    }
    free(sketch->bulk);
    free(sketch);
}

void sketch_withdraw(struct lookout *lookout, struct onlooker *onlooker, uint32_t index,
                     enum departure why)
{
    put_record(&onlooker->records, NEIGHBOUR_LEAVE, lookout->world->sequencer.actors[index].guid,
               &(uint8_t){(uint8_t)why}, 1);
    sketch_free(lookout, onlooker, index);
}
