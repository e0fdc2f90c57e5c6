/*
 * Initial values that are not the held ones.
 *
 * What a later commit writes to an initial_only or initial_or_owner property must not pass for
 * initial, when it merges with a spawn that was put off or when the actor is stated again. So the
 * first such write keeps a copy, for the actor's life. Those of a map-placed actor are its level's.
 */
#pragma once

#include "sdk/server/state/roster.h"

struct roster_initial {
    bool is_unsent;     /* so the roster's `extra_bytes` count it */
    size_t items_bytes; /* of the operations that set the initial items, which follow the state */
    uint8_t state[];
};

static inline bool property_is_initial(const struct property *property)
{
    return property->section == THRONG_CONDITION_INITIAL_ONLY ||
           property->section == THRONG_CONDITION_INITIAL_OR_OWNER;
}

/* Call it before such a property's draft changes. False when out of memory. */
bool initial_keep(struct roster *roster, struct roster_actor *actor);

/* Starts a map-placed actor from its level's state. False when out of memory. */
bool initial_place(struct roster *roster, struct roster_actor *actor, const uint8_t *state);

/* At least what initial_encode() will write once the draft is held, its items aside. */
size_t initial_bytes(struct roster_actor *actor);

/* Writes the initial items. If it must, it writes and fixes the kept values. Returns the end. */
uint8_t *initial_encode(struct roster *roster, struct roster_actor *actor, uint8_t *at);

/* The same for an actor that is stated again, and at least how much that is. */
uint8_t *initial_state(uint8_t *at, const struct roster_actor *actor);
size_t initial_statement_bytes(const struct roster_actor *actor);

void initial_forget(struct roster *roster, struct roster_actor *actor);
