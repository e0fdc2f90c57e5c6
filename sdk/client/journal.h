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
};

/* These three fail when out of memory, and then have changed nothing. */

/* Puts a new replica in its slot. */
bool journal_spawn(struct journal *journal, struct replicas *replicas,
                   struct throng_replica *replica);

/* Remembers a replica that the caller is about to change. */
bool journal_update(struct journal *journal, struct throng_replica *replica);

/* Takes a replica out of its slot, and keeps it for its callback. */
bool journal_despawn(struct journal *journal, struct replicas *replicas,
                     struct throng_replica *replica, uint8_t reason);

/* Each empties the journal. Callbacks run in the order of the changes, and `resolved` last. */
void journal_report(struct journal *journal, struct replicas *replicas,
                    const struct throng_client_callbacks *callbacks, void *user);
void journal_undo(struct journal *journal, struct replicas *replicas);

void journal_free(struct journal *journal);
