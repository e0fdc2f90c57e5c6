/* One bulk property of one actor: its keys, and the versions of their items. See bulk.h. */
#pragma once

#include "protocol/schema/items.h"

enum version {
    VERSION_DRAFT,
    VERSION_HELD,
    VERSION_BASE,
    VERSION_COUNT,
};

struct entry {
    struct stored_item *items[VERSION_COUNT]; /* NULL: that version lacks the key */
    struct {
        struct entry *previous, *next;
        bool queued;
    } links[VERSION_COUNT];
    const struct stored_item *key;
    uint16_t table, cell; /* of its key */
    uint32_t bytes;       /* its share of the shelf's */
};

/* All zero but for `property` is empty. */
struct shelf {
    const struct property *property;
    /* Each with its entry behind it. One table holds too few, so the keys fill them in turn. */
    struct items keys[VERSION_COUNT];
    /*
     * In order of edit, the entries where a version differs from the next. That of the base has the
     * initial items of an actor whose spawn is not sent.
     */
    struct {
        struct entry *first, *last;
    } queues[VERSION_COUNT];
    uint32_t counts[VERSION_COUNT];
    size_t bytes; /* at least what it takes to send the queued base, and then the draft */
};

/* Or NULL. */
struct entry *shelf_find(const struct shelf *shelf, const uint8_t *key);

/* Walks the entries: start with `*cursor` at 0, and stop at NULL. */
struct entry *shelf_next(const struct shelf *shelf, uint32_t *cursor);

/* Changes the draft. False when out of memory, and then it changes nothing. */
bool shelf_set(struct shelf *shelf, const uint8_t *item, size_t size);

void shelf_clear(struct shelf *shelf);

/* These three may free the entry. The first takes it out of the draft. */
void shelf_remove(struct shelf *shelf, struct entry *entry);

/* Makes the next version equal to this one. For the base, it notes that it was sent. */
void shelf_advance(struct shelf *shelf, struct entry *entry, enum version version);

/* Makes the draft the base too, and queues that. For an actor of which nothing is held. */
void shelf_make_initial(struct shelf *shelf, struct entry *entry);

void shelf_free(struct shelf *shelf);
