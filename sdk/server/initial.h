/*
 * The initial values of an actor whose spawn was put off. Later commits merge with that one, and
 * what they write to an initial_only or initial_or_owner property must not pass for initial.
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

/* What initial_encode() will write, once the draft is held. */
size_t initial_bytes(struct roster_actor *actor);

/* Writes and fixes the kept values if those held differ, and forgets them. Returns the end. */
uint8_t *initial_encode(struct roster_actor *actor, uint8_t *at);
