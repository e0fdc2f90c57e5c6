/*
 * Bulk: large values and the items of collections, in a stream of their own.
 *
 * An item is copied into the stream when its turn comes, so an edit never restarts a transfer: it
 * puts the item last in line again. When a channel closes or its share changes, what it has in the
 * stream is made void, so no resend carries what the client is no longer entitled to.
 */
#pragma once

#include "dataplane/replication/stream.h"
#include "dataplane/snapshot.h"

enum {
    BULK_FRAGMENTS_PER_CONNECTION = 2, /* in the pool */
    SPARE_BULK_FRAGMENTS = 8192,
};

/*
 * Beside each block of channels, and untouched unless one of them has bulk. It is not cleared for
 * another actor, whose bits here mean nothing until bulk_follow() has seen it.
 */
struct cargo {
    uint64_t owed;    /* some items are not in the stream yet */
    uint64_t waiting; /* the client has not acked the share that they are for */
    uint64_t holds_sync;
    uint32_t cursors[BLOCK_SLOTS]; /* the serial of the last cell dealt with */
    uint16_t shares[BLOCK_SLOTS];
};

/* A connection's side of it. All zero has none. */
struct hauling {
    uint32_t next_slot; /* channels take turns */
    int32_t earned;     /* bytes that it may send ahead of the rest */
};

/* For each look at a channel whose class has bulk. `is_new`: the client may not hold it yet. */
void bulk_follow(struct tick *tick, const struct block *block, uint64_t lane,
                 const struct actor *actor, unsigned share, bool is_new);

/* Once a tick, after the channels have been judged and before anything is sent. */
void bulk_review(struct tick *tick);

/* Sends what it has earned. False if that did not fit, and the credit must be saved. */
bool bulk_send_share(struct tick *tick);

/* After the rest, which took `spent` bytes: sends all that fits, or if `saturated` earns a share.
 */
void bulk_send_rest(struct tick *tick, size_t spent, bool saturated);
