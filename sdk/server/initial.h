/*
 * Initial values that are not those at the end of the spawn's commit on the feed.
 *
 * Later commits merge with a spawn that was put off, and what they write to an initial_only or
 * initial_or_owner property must not pass for initial. Those of a map-placed actor are its level's.
 */
#pragma once

#include "sdk/server/roster.h"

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

void initial_forget(struct roster *roster, struct roster_actor *actor);
