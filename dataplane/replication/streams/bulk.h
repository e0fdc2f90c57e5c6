/*
 * Bulk: large values and the items of collections, in a stream of their own.
 *
 * A channel's cells are gone over in *sweeps*, each of which sends what changed since the last one
 * began, so no edit starves another. A long item is pinned while it is cut into fragments, so an
 * edit never restarts a transfer, and a connection holds no more than it has in flight.
 *
 * When a channel closes or its share changes, what it has in the stream is made void, so no resend
 * carries what the client is no longer entitled to.
 */
#pragma once

#include "dataplane/replication/streams/stream.h"
#include "dataplane/snapshot.h"

enum {
    BULK_FRAGMENTS_PER_CONNECTION = 2, /* in the pool */
    SPARE_BULK_FRAGMENTS = 4096,
    MOST_SWEEPS = 4, /* of one connection at a time; they take turns */
};

/*
 * Beside each block of channels, and untouched unless one of them has bulk. It is not cleared for
 * another actor, whose bits here mean nothing until bulk_follow() has seen it.
 */
struct bulk_lanes {
    uint64_t owed;     /* a sweep */
    uint64_t sweeping; /* one is under way */
    uint64_t fresh;    /* the next sends every cell */
    uint64_t waiting;  /* the client has not acked the share that they are for */
    uint64_t holds_sync;
    uint32_t swept[BLOCK_SLOTS]; /* the frame in which the last began, cut short */
    uint16_t shares[BLOCK_SLOTS];
};

static inline uint64_t bulk_lanes_unsent(const struct bulk_lanes *bulk)
{
    return bulk->owed | bulk->sweeping;
}

struct sweep {
    uint32_t block; /* 0: none is under way */
    uint32_t next;  /* a cell */
    uint32_t since; /* a frame, cut short */
    uint8_t lane;
    bool sends_all;
};

/* A connection's side of it. All zero has none. */
struct bulk_sender {
    struct sweep sweeps[MOST_SWEEPS];
    struct bulk_item *item; /* a long one of the sweep whose turn it is, pinned; or NULL */
    uint32_t item_done;     /* in bytes */
    uint32_t next_slot;     /* to be given a sweep */
    int32_t earned;         /* bytes that it may send ahead of the rest */
    uint8_t turn;
    bool owes_void; /* a long item was given up, and its entry must still end */
};

/* For each look at a channel whose class has bulk. `is_new`: the client may not hold it yet. */
void bulk_follow(struct tick *tick, const struct block *block, uint64_t lane,
                 const struct actor *actor, unsigned share, bool is_new);

/* Once a tick, after the channels have been judged and before anything is sent. */
void bulk_review(struct tick *tick);

/* Sends what it has earned. False if that did not fit, and the credit must be saved. */
bool bulk_send_share(struct tick *tick);

/* After the rest, which took `spent` bytes: sends what fits, and earns what its share lacks. */
void bulk_send_rest(struct tick *tick, size_t spent, bool saturated);

/* bulk_sweep.c */

/* Adds the next fragment to the stream. False if there is none, or it must wait. */
bool sweep_fill(struct tick *tick);

/* Unpins the long item at hand, if there is one. */
void sweep_drop_item(struct bulk_sender *sender);
