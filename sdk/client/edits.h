/* What one payload has done to bulk properties, cell by cell: for the callbacks, or to undo. */
#pragma once

#include "sdk/client/replica.h"

struct edit {
    struct throng_replica *replica;
    struct stored_item *displaced;    /* what the cell held, which the edit owns; or NULL */
    const struct stored_item *placed; /* what it got, or NULL */
    /* What had the key of `placed`, in any cell. With nothing placed: an item that is moving. */
    const struct stored_item *previous;
    uint32_t cell;
    uint32_t next; /* of the same replica, counting from 1 */
    uint16_t property;
};

/* All zero is empty. */
struct edits {
    struct buffer log;
};

/*
 * These two are for a replica that is in the journal. They fail when out of memory.
 * The first takes a checked item, or a size of 0 to empty the cell.
 */
bool edits_put(struct edits *edits, struct throng_replica *replica, const struct property *property,
               uint32_t cell, const uint8_t *item, size_t size);
bool edits_drop_sections(struct edits *edits, struct throng_replica *replica, unsigned sections);

/* Walks a replica's edits in order: pass NULL for the first. */
const struct edit *edits_next(const struct edits *edits, const struct throng_replica *replica,
                              const struct edit *previous);

/* Each empties the log, and must come before any of its replicas is freed. */
void edits_undo(struct edits *edits);
void edits_finish(struct edits *edits);

static inline bool stored_items_equal(const struct stored_item *a, const struct stored_item *b)
{
    return a == b || (b && stored_item_is(a, b->bytes, b->size));
}
