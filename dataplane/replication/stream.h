/*
 * The reliable stream to a client: entries cut into fragments, which the client takes strictly in
 * line. When a packet with any of them is lost, sending starts again from the first one not taken.
 */
#pragma once

#include "dataplane/replication/channels.h"

struct tick;

enum {
    MOST_FRAGMENTS = 4096,        /* waiting for one connection */
    FRAGMENTS_PER_CONNECTION = 8, /* in the pool, and half of them kept for it */
    SPARE_FRAGMENTS = 4 * MOST_FRAGMENTS,
};

struct fragment {
    _Alignas(CACHE_LINE_BYTES) uint32_t next;
    uint32_t block; /* with `lane`, the channel that may not close until this is taken; or 0 */
    uint8_t lane;
    uint8_t size;
    bool ends_entry;
    uint8_t bytes[FRAGMENT_BYTES];
};

/* All zero is empty. */
struct stream {
    uint32_t count;
    bool goes_first; /* it takes turns with state, so that neither starves the other */
    uint32_t oldest, newest, unsent;
    uint32_t round; /* of sending: a loss from an earlier one has been dealt with */
    uint64_t taken; /* the oldest fragment's number */
    uint64_t unsent_number, sent_end;
};

/* An entry, in pieces. */
struct piece {
    const void *bytes;
    size_t size;
};

/* False, with nothing added, if there is no room. `block` may be NULL, for no channel to pin. */
bool stream_put(struct tick *tick, const struct piece *pieces, size_t count, struct block *block,
                uint64_t lane);

/* Lets go of what the client has taken. */
void stream_settle(struct tick *tick);
void stream_lose(struct stream *stream, uint64_t round);

/* Sends what fits, and a TAKEN if one is owed. Returns how many messages, or -1 if none fitted. */
int stream_send(struct tick *tick);

void stream_clear(struct stream *stream, struct pool *fragments);
