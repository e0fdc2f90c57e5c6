#include "sdk/server/state/pending.h"

uint8_t *pending_encode(struct pending *pending, uint8_t *at)
{
    if (!pending->held_count)
        return at;
    at = put_bytes(at, pending->operations.data, pending->held_bytes);
    buffer_consume(&pending->operations, pending->held_bytes);
    pending->count -= pending->held_count;
    pending->held_bytes = 0;
    pending->held_count = 0;
    return at;
}
