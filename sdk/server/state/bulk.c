#include "sdk/server/state/bulk.h"

#include "sdk/server/state/initial.h"
#include "sdk/server/state/put.h"
#include "sdk/server/state/shelf.h"

/* Only an actor that has had a bulk property written has these. */
struct roster_bulk {
    size_t bytes; /* its share of the roster's `extra_bytes` */
    struct shelf shelves[];
};

static uint32_t shelf_count(const struct roster_actor *actor)
{
    return actor->bulk ? actor->cls->bulk_count : 0;
}

static void recount(struct roster *roster, struct roster_actor *actor)
{
    struct roster_bulk *bulk = actor->bulk;
    if (!bulk)
        return;
    roster->extra_bytes -= bulk->bytes;
    bulk->bytes = 0;
    for (uint32_t i = 0; i < shelf_count(actor); i++)
        bulk->bytes += bulk->shelves[i].bytes;
    roster->extra_bytes += bulk->bytes;
}

size_t bulk_bytes(const struct roster_actor *actor)
{
    return actor->bulk ? actor->bulk->bytes : 0;
}

void bulk_free(struct roster *roster, struct roster_actor *actor)
{
    roster->extra_bytes -= bulk_bytes(actor);
    for (uint32_t i = 0; i < shelf_count(actor); i++)
        shelf_free(&actor->bulk->shelves[i]);
    deallocate(actor->cls->allocator, actor->bulk);
    actor->bulk = NULL;
}

/* The draft ----------------------------------------------------------------------------------- */

static struct shelf *shelf_of(const struct roster_actor *actor, const struct property *property)
{
    return &actor->bulk->shelves[property->offset];
}

const struct stored_item *bulk_find(const struct roster_actor *actor,
                                    const struct property *property, const uint8_t *key)
{
    const struct entry *entry = actor->bulk ? shelf_find(shelf_of(actor, property), key) : NULL;
    return entry ? entry->items[VERSION_DRAFT] : NULL;
}

uint32_t bulk_count(const struct roster_actor *actor, const struct property *property)
{
    return actor->bulk ? shelf_of(actor, property)->counts[VERSION_DRAFT] : 0;
}

const struct stored_item *bulk_next(const struct roster_actor *actor,
                                    const struct property *property, uint32_t *cursor)
{
    for (struct entry *entry;
         actor->bulk && (entry = shelf_next(shelf_of(actor, property), cursor));)
        if (entry->items[VERSION_DRAFT])
            return entry->items[VERSION_DRAFT];
    return NULL;
}

static bool make_shelves(struct roster_actor *actor)
{
    const struct throng_class *cls = actor->cls;
    actor->bulk = allocate_zeroed(actor->cls->allocator,
                                  sizeof *actor->bulk + cls->bulk_count * sizeof(struct shelf));
    for (uint32_t i = 0; i < shelf_count(actor); i++)
        actor->bulk->shelves[i].property = cls->bulk[i];
    return actor->bulk;
}

static void note_change(struct roster *roster, struct roster_actor *actor)
{
    recount(roster, actor);
    roster_mark(roster, actor, STAGE_DRAFT, CHANGE_BULK);
}

bool bulk_set(struct roster *roster, struct roster_actor *actor, const struct property *property,
              const uint8_t *item, size_t size)
{
    if (!(actor->bulk || make_shelves(actor)) || !shelf_set(shelf_of(actor, property), item, size))
        return false;
    note_change(roster, actor);
    return true;
}

void bulk_remove(struct roster *roster, struct roster_actor *actor, const struct property *property,
                 const uint8_t *key)
{
    if (!bulk_find(actor, property, key))
        return;
    struct shelf *shelf = shelf_of(actor, property);
    shelf_remove(shelf, shelf_find(shelf, key));
    note_change(roster, actor);
}

void bulk_clear(struct roster *roster, struct roster_actor *actor, const struct property *property)
{
    if (!bulk_count(actor, property))
        return;
    shelf_clear(shelf_of(actor, property));
    note_change(roster, actor);
}

bool bulk_adopt(struct roster_actor *actor, const struct property *property, enum item_edit edit,
                const uint8_t *bytes, size_t size)
{
    if (!actor->bulk && !make_shelves(actor))
        return false;
    struct shelf *shelf = shelf_of(actor, property);
    if (edit == ITEM_CLEAR)
        shelf_clear(shelf);
    else if (edit == ITEM_REMOVE && shelf_find(shelf, bytes))
        shelf_remove(shelf, shelf_find(shelf, bytes));
    else if (edit == ITEM_SET && !shelf_set(shelf, bytes, size))
        return false;
    for (enum version version = VERSION_DRAFT; version < VERSION_BASE; version++)
        while (shelf->queues[version].first)
            shelf_advance(shelf, shelf->queues[version].first, version);
    return true;
}

void bulk_hold(struct roster *roster, struct roster_actor *actor, bool spawning)
{
    for (uint32_t i = 0; i < shelf_count(actor); i++) {
        struct shelf *shelf = &actor->bulk->shelves[i];
        bool initial = spawning && property_is_initial(shelf->property);
        for (struct entry *entry; (entry = shelf->queues[VERSION_DRAFT].first);) {
            if (initial)
                shelf_make_initial(shelf, entry);
            else
                shelf_advance(shelf, entry, VERSION_DRAFT);
        }
    }
    recount(roster, actor);
}

/* Encoding ------------------------------------------------------------------------------------ */

bool bulk_left_initial(const struct roster_actor *actor)
{
    for (uint32_t i = 0; i < shelf_count(actor); i++) {
        const struct shelf *shelf = &actor->bulk->shelves[i];
        if (property_is_initial(shelf->property) && shelf->queues[VERSION_HELD].first)
            return true;
    }
    return false;
}

/* For a queue in which every entry has an item of that version. */
static uint8_t *put_sets(uint8_t *at, const struct roster_actor *actor, struct shelf *shelf,
                         enum version version)
{
    for (struct entry *entry; (entry = shelf->queues[version].first);) {
        at = put_item_edit(at, actor, shelf->property, ITEM_SET, entry->items[version]);
        shelf_advance(shelf, entry, version);
    }
    return at;
}

/* If nothing is left after them, one clear takes their place. */
static uint8_t *put_removes(uint8_t *start, const struct roster_actor *actor, struct shelf *shelf)
{
    uint8_t *at = start;
    for (struct entry *entry = shelf->queues[VERSION_HELD].first, *next; entry; entry = next) {
        next = entry->links[VERSION_HELD].next;
        if (entry->items[VERSION_HELD])
            continue;
        at = put_item_edit(at, actor, shelf->property, ITEM_REMOVE, entry->key);
        shelf_advance(shelf, entry, VERSION_HELD);
    }
    bool emptied = at != start && !shelf->counts[VERSION_BASE];
    return emptied ? put_item_edit(start, actor, shelf->property, ITEM_CLEAR, NULL) : at;
}

uint8_t *bulk_encode_initial(struct roster *roster, struct roster_actor *actor, uint8_t *at)
{
    for (uint32_t i = 0; i < shelf_count(actor); i++)
        at = put_sets(at, actor, &actor->bulk->shelves[i], VERSION_BASE);
    recount(roster, actor);
    return at;
}

/* Removes go first, so that the appliance never has more than `max_count`. */
uint8_t *bulk_encode(struct roster *roster, struct roster_actor *actor, uint8_t *at)
{
    for (uint32_t i = 0; i < shelf_count(actor); i++) {
        struct shelf *shelf = &actor->bulk->shelves[i];
        at = put_sets(put_removes(at, actor, shelf), actor, shelf, VERSION_HELD);
    }
    recount(roster, actor);
    return at;
}

/* Stating ------------------------------------------------------------------------------------- */

/* It only measures if `at` is NULL. */
static size_t state_held(uint8_t *at, const struct roster_actor *actor, bool only_initial)
{
    size_t size = 0;
    for (uint32_t i = 0; i < shelf_count(actor); i++) {
        const struct shelf *shelf = &actor->bulk->shelves[i];
        if (only_initial && !property_is_initial(shelf->property))
            continue;
        uint32_t cursor = 0;
        for (const struct entry *entry; (entry = shelf_next(shelf, &cursor));) {
            const struct stored_item *item = entry->items[VERSION_HELD];
            if (item && at)
                put_item_edit(at + size, actor, shelf->property, ITEM_SET, item);
            size += item ? ITEM_BYTES + item->size : 0;
        }
    }
    return size;
}

size_t bulk_held_bytes(const struct roster_actor *actor, bool only_initial)
{
    return state_held(NULL, actor, only_initial);
}

uint8_t *bulk_put_held(uint8_t *at, const struct roster_actor *actor, bool only_initial)
{
    return at + state_held(at, actor, only_initial);
}
