/*
 * The reliable calls to clients that are not yet *settled*: that some appliance may lack.
 *
 * They are numbered from 1 as they are made. A restore makes them again, and each appliance drops
 * those that it has had. Beyond a cap the oldest are let go, which one that lacks them can tell.
 */
#pragma once

#include "protocol/base/queue.h"
#include "sdk/server/state/roster.h"

enum {
    MAX_BACKLOG_BYTES = 16 << 20, /* of calls that were sent */
    MAX_LINGERING_ACTORS = 16384, /* that have ended, and are kept for those calls' sake */
};

/* All zero but its series is empty. */
struct backlog {
    struct byte_queue calls; /* each its LAPSE, its CALL, and u32 its actor's tenure */
    uint64_t series;
    uint64_t gone, sent, held, made; /* numbers: the last that was let go, and so on */
    size_t sent_bytes;
    uint64_t maybe_had;   /* the last that a former life of the appliance may have had */
    uint64_t *last_calls; /* by slot: the last that named an actor of it */
    uint32_t slot_capacity;
};

/* Goes on from a former process's last call, so that an edge that lacks one can tell.
 * False if this one has made a call. */
bool backlog_inherit(struct backlog *backlog, uint64_t series, uint64_t last);

/* Room for a call whose operation has this size. False when out of memory. */
bool backlog_reserve(struct backlog *backlog, const struct roster *roster, size_t size);
void backlog_add(struct backlog *backlog, const uint8_t *operation, size_t size, bool to_owner,
                 uint32_t tenure);

/* The last call that was added needs this actor, if there is one. */
void backlog_need(struct backlog *backlog, const struct roster_actor *actor);

/* Whether a call that is not settled needs it. */
static inline bool backlog_needs(const struct backlog *backlog, const struct roster_actor *actor)
{
    uint32_t index = handle_index(actor->handle);
    return index < backlog->slot_capacity && backlog->last_calls[index] > backlog->gone;
}

/* Writes the NUMBER, if one is due, for the held calls. They then count as sent. */
uint8_t *backlog_send(struct backlog *backlog, const struct roster *roster, uint8_t *at);

/* False if no such call was sent. */
bool backlog_settle(struct backlog *backlog, uint64_t number);

/*
 * Appends the last `most` of those that were sent, or their lapses. `returns` if an appliance has
 * had this process before. False when out of memory.
 */
bool backlog_state(struct backlog *backlog, const struct roster *roster, uint32_t most,
                   bool returns, struct buffer *out);

void backlog_free(struct backlog *backlog);
