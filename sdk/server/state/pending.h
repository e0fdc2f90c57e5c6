/* Calls of RPCs, refusals or marks, not sent yet. They never merge, so they wait encoded. */
#pragma once

#include "sdk/server/state/roster.h"

enum {
    MAX_WAITING_CALL_BYTES = 64 << 20,
};

/* All zero is an empty queue. */
struct pending {
    struct buffer operations; /* the held ones, and then the drafts */
    size_t held_bytes;
    uint32_t count, held_count;
};

static inline void pending_hold(struct pending *pending)
{
    pending->held_bytes = pending->operations.size;
    pending->held_count = pending->count;
}

/* Writes the held operations and forgets them. Returns the end. */
uint8_t *pending_encode(struct pending *pending, uint8_t *at);
