/* Calls of RPCs, refusals or marks, not sent yet. They never merge, so they wait encoded. */
#pragma once

#include "sdk/server/roster.h"

enum {
    MAX_WAITING_CALL_BYTES = 64 << 20,
    CALL_BYTES = 1 + 8 + 2 + 1 + 4, /* of the operation, its arguments aside */
};

/* All zero is an empty queue. */
struct calls {
    struct buffer operations; /* the held ones, and then the drafts */
    size_t held_bytes;
    uint32_t count, held_count;
};

static inline void calls_hold(struct calls *calls)
{
    calls->held_bytes = calls->operations.size;
    calls->held_count = calls->count;
}

/* Writes the held operations and forgets them. Returns the end. */
uint8_t *calls_encode(struct calls *calls, uint8_t *at);
