/*
 * Marks: for each actor, the last reliable call of a connection that has run on it.
 *
 * An edge sends a new origin again the calls that it did not know to be consumed. A connection's
 * calls on one actor run in order, whichever simulation has it, so a mark tells which have run.
 */
#pragma once

#include "protocol/base/buffer.h"

enum {
    MARKS_PER_ACTOR = 4, /* of the connections that called it last */
    CALL_MARK_BYTES = 1 + 8 + 8 + 8,
    MOST_MARK_BYTES = MARKS_PER_ACTOR * CALL_MARK_BYTES,
};

struct mark {
    uint64_t connection_id, serial;
};

/* All zero is none. An actor is an index, and a name that no other actor of that index has had. */
struct marks {
    struct marked **by_index;
    uint32_t capacity;
    const struct throng_allocator *allocator;
};

/* False when out of memory. */
bool marks_raise(struct marks *marks, uint32_t index, uint64_t name, struct mark mark);

/* Whether that call has run. */
bool marks_cover(const struct marks *marks, uint32_t index, uint64_t name, struct mark call);

/* Whether that connection's mark may have given way to those of later callers. */
bool marks_may_have_lost(const struct marks *marks, uint32_t index, uint64_t name,
                         uint64_t connection_id);

uint8_t *put_mark(uint8_t *at, uint64_t handle, struct mark mark);

/* Writes a MARK of `handle` for each that the actor has, and returns the end. */
uint8_t *marks_put(const struct marks *marks, uint32_t index, uint64_t name, uint64_t handle,
                   uint8_t *at);

void marks_free(struct marks *marks);
