#include "sdk/server/state/shelf.h"

#include <stdalign.h>

#include "sdk/server/state/roster.h"

/* Keys ---------------------------------------------------------------------------------------- */

static size_t entry_offset(size_t key_size)
{
    return round_up(sizeof(struct stored_item) + key_size, alignof(struct entry));
}

static struct entry *entry_at(const struct items *keys, uint32_t cell)
{
    const struct stored_item *key = items_at(keys, cell);
    return key ? (struct entry *)((const uint8_t *)key + entry_offset(key->size)) : NULL;
}

struct entry *shelf_find(const struct shelf *shelf, const uint8_t *key)
{
    struct entry *entry = NULL;
    for (const struct items *keys = shelf->keys; !entry && keys < shelf->keys + VERSION_COUNT;
         keys++)
        entry = entry_at(keys, items_find(keys, shelf->property, key));
    return entry;
}

struct entry *shelf_next(const struct shelf *shelf, uint32_t *cursor)
{
    while (*cursor < VERSION_COUNT * MAX_ITEMS) {
        const struct items *keys = &shelf->keys[*cursor / MAX_ITEMS];
        uint32_t cell = *cursor % MAX_ITEMS;
        *cursor += cell < keys->end ? 1 : MAX_ITEMS - cell;
        struct entry *entry = entry_at(keys, cell);
        if (entry)
            return entry;
    }
    return NULL;
}

static struct entry *add_entry(struct shelf *shelf, const uint8_t *item)
{
    const struct property *property = shelf->property;
    size_t size = property->key ? property_size(property->key, item) : 0;
    struct stored_item *key =
        allocate(shelf->property->allocator, entry_offset(size) + sizeof(struct entry));
    if (!key)
        return NULL;
    key->size = (uint32_t)size;
    put_bytes(key->bytes, item, size);

    uint16_t table = 0;
    while (shelf->keys[table].count == MAX_ITEMS)
        table++;
    assert(table < VERSION_COUNT);
    struct items *keys = &shelf->keys[table];
    uint32_t cell = items_cell_for(keys, property, item);
    if (!items_exchange(keys, property, cell, &key)) {
        deallocate(shelf->property->allocator, key);
        return NULL;
    }
    struct entry *entry = entry_at(keys, cell);
    *entry = (struct entry){.key = items_at(keys, cell), .table = table, .cell = (uint16_t)cell};
    return entry;
}

/* Queues -------------------------------------------------------------------------------------- */

static void dequeue(struct shelf *shelf, struct entry *entry, enum version version)
{
    if (!entry->links[version].queued)
        return;
    struct entry *previous = entry->links[version].previous, *next = entry->links[version].next;
    *(previous ? &previous->links[version].next : &shelf->queues[version].first) = next;
    *(next ? &next->links[version].previous : &shelf->queues[version].last) = previous;
    entry->links[version].queued = false;
}

static void enqueue(struct shelf *shelf, struct entry *entry, enum version version)
{
    struct entry *last = shelf->queues[version].last;
    entry->links[version].previous = last;
    entry->links[version].next = NULL;
    entry->links[version].queued = true;
    *(last ? &last->links[version].next : &shelf->queues[version].first) = entry;
    shelf->queues[version].last = entry;
}

/* Versions ------------------------------------------------------------------------------------ */

static bool is_shared(const struct entry *entry, const struct stored_item *item)
{
    for (enum version version = 0; version < VERSION_COUNT; version++)
        if (entry->items[version] == item)
            return true;
    return false;
}

/* Equal versions are one pointer, so that comparing those says whether there is a change. */
static void assign(struct shelf *shelf, struct entry *entry, enum version version,
                   struct stored_item *item)
{
    struct stored_item *old = entry->items[version];
    shelf->counts[version] += (item != NULL) - (old != NULL);
    entry->items[version] = item;
    if (!is_shared(entry, old))
        deallocate(shelf->property->allocator, old);
    dequeue(shelf, entry, version);
    if (version != VERSION_BASE && item != entry->items[version + 1])
        enqueue(shelf, entry, version);
}

/* Ends a change: counts the entry's bytes anew, and forgets it if no version has it. */
static void settle(struct shelf *shelf, struct entry *entry)
{
    const struct stored_item *draft = entry->items[VERSION_DRAFT];
    const struct stored_item *base = entry->items[VERSION_BASE];
    shelf->bytes -= entry->bytes;
    entry->bytes = base && entry->links[VERSION_BASE].queued ? ITEM_BYTES + base->size : 0;
    if (draft != base)
        entry->bytes += ITEM_BYTES + (draft ?: entry->key)->size;
    shelf->bytes += entry->bytes;

    if (!draft && !base && !entry->items[VERSION_HELD]) {
        struct stored_item *key = NULL;
        items_exchange(&shelf->keys[entry->table], shelf->property, entry->cell, &key);
        deallocate(shelf->property->allocator, key);
    }
}

static struct stored_item *version_like(const struct entry *entry, const uint8_t *item, size_t size)
{
    for (enum version version = 0; entry && version < VERSION_COUNT; version++)
        if (stored_item_is(entry->items[version], item, size))
            return entry->items[version];
    return NULL;
}

bool shelf_set(struct shelf *shelf, const uint8_t *item, size_t size)
{
    struct entry *entry = shelf_find(shelf, item);
    struct stored_item *stored = version_like(entry, item, size)
                                     ?: stored_item_create(shelf->property->allocator, item, size);
    if (!stored)
        return false;
    entry = entry ?: add_entry(shelf, item);
    if (!entry) {
        deallocate(shelf->property->allocator, stored);
        return false;
    }
    assign(shelf, entry, VERSION_DRAFT, stored);
    settle(shelf, entry);
    return true;
}

void shelf_remove(struct shelf *shelf, struct entry *entry)
{
    assign(shelf, entry, VERSION_DRAFT, NULL);
    settle(shelf, entry);
}

void shelf_clear(struct shelf *shelf)
{
    uint32_t cursor = 0;
    for (struct entry *entry; (entry = shelf_next(shelf, &cursor));)
        if (entry->items[VERSION_DRAFT])
            shelf_remove(shelf, entry);
}

void shelf_advance(struct shelf *shelf, struct entry *entry, enum version version)
{
    dequeue(shelf, entry, version);
    if (version != VERSION_BASE)
        assign(shelf, entry, version + 1, entry->items[version]);
    settle(shelf, entry);
}

void shelf_make_initial(struct shelf *shelf, struct entry *entry)
{
    assign(shelf, entry, VERSION_BASE, entry->items[VERSION_DRAFT]);
    enqueue(shelf, entry, VERSION_BASE);
    shelf_advance(shelf, entry, VERSION_DRAFT);
}

static void free_versions(const struct shelf *shelf, struct entry *entry)
{
    for (enum version version = 0; entry && version < VERSION_COUNT; version++) {
        struct stored_item *item = entry->items[version];
        entry->items[version] = NULL;
        if (!is_shared(entry, item))
            deallocate(shelf->property->allocator, item);
    }
}

void shelf_free(struct shelf *shelf)
{
    for (struct items *keys = shelf->keys; keys < shelf->keys + VERSION_COUNT; keys++) {
        for (uint32_t cell = 0; cell < keys->end; cell++)
            free_versions(shelf, entry_at(keys, cell));
        items_free(keys);
    }
}
