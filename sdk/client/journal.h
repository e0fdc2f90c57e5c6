/*
 * What one payload has done to the replicas so far. If the payload turns out good, the journal
 * becomes the callbacks. If not, it puts everything back. Its memory serves every payload.
 */
#pragma once

#include "sdk/client/replicas.h"

/* All zero is empty. */
struct journal {
    struct buffer changes;
    struct buffer states; /* of the updated replicas, as they were */
    struct buffer calls;
    struct buffer args;
};

/* A call names its replica until the whole payload has been read. */
struct pending_call {
    uint64_t slot, guid, frame;
    struct throng_replica *replica; /* still NULL then: the call is dropped */
    size_t args_offset, args_size;
    uint8_t rpc;
    bool reliable;
};

/* These four fail when out of memory, and then have changed nothing. */

/* Puts a new replica in its slot. */
bool journal_spawn(struct journal *journal, struct replicas *replicas,
                   struct throng_replica *replica);

/* Remembers a replica that the caller is about to change, unless it has it already. */
bool journal_update(struct journal *journal, struct throng_replica *replica);

/* Takes a replica out of its slot, and keeps it for its callback. */
bool journal_despawn(struct journal *journal, struct replicas *replicas,
                     struct throng_replica *replica, uint8_t reason);

/* Copies the arguments. */
bool journal_call(struct journal *journal, struct pending_call call, const uint8_t *args,
                  size_t size);

static inline size_t journal_call_count(const struct journal *journal)
{
    return journal->calls.size / sizeof(struct pending_call);
}

static inline struct pending_call *journal_call_at(const struct journal *journal, size_t index)
{
    return (struct pending_call *)journal->calls.data + index;
}

static inline const uint8_t *journal_call_args(const struct journal *journal,
                                               const struct pending_call *call)
{
    return journal->args.data + call->args_offset;
}

/* Each empties the journal. Callbacks run for the changes in order, the calls, then `resolved`. */
void journal_report(struct journal *journal, struct replicas *replicas,
                    const struct throng_client_callbacks *callbacks, void *user);
void journal_undo(struct journal *journal, struct replicas *replicas);

void journal_free(struct journal *journal);
