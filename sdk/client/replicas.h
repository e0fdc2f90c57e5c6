/* A client's replicas, by slot and by NetGUID. It *holds* those in slots, seen or not. */
#pragma once

#include "sdk/client/replica.h"

struct slot {
    struct throng_replica *replica; /* or NULL */
    uint64_t named_in;              /* the last payload that had a message for it */
};

/* All zero is empty. It owns the replicas that are in its slots, and those that are kept. */
struct replicas {
    struct slot *slots;
    uint32_t slot_count;
    struct map slot_by_guid;
    struct references references;
    struct references outers; /* the subobjects, by their actors' NetGUIDs */
    /* Of the replicas in the slots. */
    uint32_t reference_count, subobject_count, shown_count;
    struct throng_replica *kept;
    struct throng_replica *passing; /* in no slot, but found during a callback of its own */
};

static inline bool replicas_hold(const struct replicas *replicas,
                                 const struct throng_replica *replica)
{
    return replicas->slots[replica->slot].replica == replica;
}

/* Makes the table reach `slot`, which is below MAX_CHANNELS. False when out of memory. */
bool replicas_reach(struct replicas *replicas, uint32_t slot);

/* Its slot must exist and be empty. It fails for lack of memory, but never to undo a removal. */
bool replicas_insert(struct replicas *replicas, struct throng_replica *replica);
void replicas_remove(struct replicas *replicas, const struct throng_replica *replica);

/* One that is held, and one that the game can find too. */
struct throng_replica *replicas_find(const struct replicas *replicas, uint64_t guid);
struct throng_replica *replicas_find_shown(const struct replicas *replicas, uint64_t guid);

/* Walks the held subobjects of the actor with this NetGUID: pass NULL for the first. */
struct throng_replica *replicas_next_subobject(const struct replicas *replicas, uint64_t outer,
                                               const struct throng_replica *previous);

/*
 * Brings a shown replica's references up to its values, once a payload has turned out good. One
 * that is in no slot can still be followed from, but hears of no change and may then be freed.
 */
void replicas_bind(struct replicas *replicas, struct throng_replica *replica);

/* The first that is shown, in `slot` or after it, or NULL. */
struct throng_replica *replicas_from(const struct replicas *replicas, uint32_t slot);

void replicas_free(struct replicas *replicas);
