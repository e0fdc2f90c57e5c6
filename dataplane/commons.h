/* What all the shards have in common besides the snapshot. Control makes it, and outlasts them. */
#pragma once

#include <stdatomic.h>

#include "dataplane/port/port.h"
#include "protocol/base/map.h"
#include "protocol/netcode/token.h"

/* Forwarding ---------------------------------------------------------------------------------- */

enum {
    FORWARD_RING_DATAGRAMS = 4096
};

struct forwarded {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t turn; /* one more than its place, once written */
    uint16_t size;
    struct peer from;
    uint8_t data[MAX_DATAGRAM_BYTES];
};

/* Datagrams that reached other shards. Any shard writes, and its own reads. All zero is empty. */
struct forward_ring {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t claimed;
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t taken;
    struct forwarded slots[FORWARD_RING_DATAGRAMS];
};

/* False when it is full. */
bool forward_ring_push(struct forward_ring *ring, const struct datagram *datagram);

/* Lends the oldest, up to PORT_BURST, until forward_ring_pop(). */
size_t forward_ring_peek(struct forward_ring *ring, struct datagram datagrams[PORT_BURST]);
void forward_ring_pop(struct forward_ring *ring, size_t count);

/* Spent tokens -------------------------------------------------------------------------------- */

enum {
    SPENT_WAYS = 8
};

/* Control writes it. */
struct spent_set {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t marks[SPENT_WAYS]; /* the newest first */
};

/* The whole ----------------------------------------------------------------------------------- */

struct commons {
    uint8_t secret[MAP_SECRET_BYTES];   /* of the hash that gives an address its shard */
    struct forward_ring *forward_rings; /* by shard */
    /* The tokens spent lately, so that a replay gets no answer. Control still knows the rest. */
    struct spent_set *spent;
    uint32_t spent_sets;
};

/* For control. */
void commons_note_spent(const struct commons *commons, const uint8_t mac[MAC_BYTES]);
bool commons_is_spent(const struct commons *commons, const uint8_t mac[MAC_BYTES]);
