/*
 * The reliable stream: calls, and the classes and assets that go before them. What is put in it
 * arrives, or the connection ends.
 */
#pragma once

#include "dataplane/replication/streams/stream.h"

enum {
    MOST_FRAGMENTS = 4096 /* waiting for one connection */
};

struct replicator;

/* Half of what the pool has for a connection is kept for it. The rest is lent to any. */
struct lending {
    uint32_t own, unlent;
    uint32_t longest; /* no stream has more fragments */
};

struct pool reliable_pool_in(struct arena *arena, struct lending *lending, uint32_t slots,
                             uint32_t fragments_per_slot);

/* Lets go of all that waits for that connection. */
void reliable_clear(struct replicator *replicator, uint32_t slot);

/* Ends it for want of room, and lets go at once, so that the next need not end too. */
void reliable_overflow(struct replicator *replicator, struct connection *connection);

/* An entry, in pieces. */
struct piece {
    const void *bytes;
    size_t size;
};

/*
 * False, with nothing added, if there is no room. The channel, unless `block` is NULL, is pinned:
 * it does not close until this is taken.
 */
bool reliable_put(struct tick *tick, const struct piece *pieces, size_t count, struct block *block,
                  uint64_t lane);

/* The entry that was put last pins this channel too: that of its subobject's actor. */
void reliable_pin_outer(struct tick *tick, struct block *block, uint64_t lane);

/* Whether so many bytes fit at no risk to any connection. */
bool reliable_has_spare(const struct tick *tick, size_t size);

/* Lets go of what the client has taken. */
void reliable_settle(struct tick *tick);

/* False when there is no room. */
bool reliable_send_taken(struct tick *tick);

/* Sends what fits, and a TAKEN if one is owed. Returns how many messages, or -1 if none fitted. */
int reliable_send(struct tick *tick);
