/*
 * UpdateChangelistMgr: an actor's recent changes, encoded once for every client.
 *
 * A changelist exists only while its actor is changing. A resting actor is just its records in the
 * snapshot, from which a new changelist can start.
 */
#pragma once

#include "control/world/builder/draft.h"
#include "control/world/builder/history.h"

struct changelist {
    uint8_t *state;
    struct history histories[]; /* one for each section that the class has */
};

/* Room to write any actor of this class. */
uint16_t actor_room(const struct actor_class *cls);

/* Reads an actor's current state back from its records. */
void decode_state(const struct actor *actor, uint8_t *state);

struct changelist *changelist_create(struct heap *heap, struct edit edit);
void changelist_destroy(struct heap *heap, struct changelist *changelist,
                        const struct actor_class *cls);

/* Each of these gives the entry a new `struct actor`, or none, and retires the one that it had. */

/* `identity` has the NetGUID, the owner and the class. */
void encode_spawn(struct draft *draft, struct edit edit, const struct actor *identity,
                  const uint8_t *state);

/* Takes the count and the values of an ENTRY_CHANGE from `in`. */
void encode_change(struct draft *draft, struct edit edit, struct changelist *changelist,
                   struct reader *in);

/* The same for an ENTRY_STATE. */
void encode_state(struct draft *draft, struct edit edit, struct changelist *changelist,
                  const uint8_t *state);

/* Has every channel judged again. It takes `rules`, which are the heap's or NULL. */
void encode_ruling(struct draft *draft, struct edit edit, uint64_t owner,
                   const struct rules *rules);

/* A copy of the actor's extras, or zeros, and the way to give it those. */
struct extras extras_of(struct edit edit);
void encode_extras(struct draft *draft, struct edit edit, const struct extras *extras);

void encode_destroy(struct draft *draft, struct edit edit);

static inline size_t rules_size(uint32_t hidden_from_count)
{
    return sizeof(struct rules) + hidden_from_count * sizeof(uint64_t);
}
