/* Actors that end with another, their *head*: a level's actors, and an actor's subobjects. */
#pragma once

#include "sdk/server/state/roster.h"

/* Only a head or a member has this. */
struct roster_family {
    struct roster_actor *head; /* or NULL */
    struct roster_actor *first_member;
    struct roster_actor *previous, *next; /* among the head's members */
    uint32_t placement;                   /* of a map-placed actor */

    /* Of a level actor: see protocol/schema/level.h. */
    uint64_t key, hash;
    uint32_t placement_count;
    bool is_recovered; /* from a portrait, and the game has not added it since */
};

/* These two are false when out of memory. */
bool family_found(struct roster_actor *actor);
bool family_join(struct roster_actor *member, struct roster_actor *head);

/* Parts the actor from its head and from its members. */
void family_leave(struct roster_actor *actor);

/* Walks `root` and all that end with it, heads first. NULL after the last. */
struct roster_actor *family_next(const struct roster_actor *root, const struct roster_actor *at);

/* Sees to it that the actor's spawn is sent, and so that of its head. */
static inline void family_pin(struct roster_actor *actor)
{
    for (; actor; actor = actor->family ? actor->family->head : NULL)
        actor->pinned = true;
}

/* A subobject's actor, or else the actor itself. */
static inline struct roster_actor *family_outer(struct roster_actor *actor)
{
    return actor && actor->kind == ACTOR_SUBOBJECT ? actor->family->head : actor;
}
