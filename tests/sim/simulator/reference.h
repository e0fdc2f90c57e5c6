/*
 * The reference model's rules: who may hold an actor, and which of its properties. It works each
 * answer out from a plain copy of the world, and shares no code with the appliance.
 */
#pragma once

#include <throng/types.h>

enum {
    REF_ACTORS = 320, /* in a world's life: they are numbered from 1, and 0 is none */
    REF_CLIENTS = 5,
    REF_NOBODY = REF_CLIENTS,
    REF_PROPERTIES = 14,
    REF_TRAITS = THRONG_TRAIT_CUSTOM + 1,
    REF_CLIENT_TRAITS = THRONG_CLIENT_TRAIT_RATE + 1,
};

struct ref_actor {
    const struct throng_class_spec *cls; /* with all that it inherits */
    bool alive, located, torn_off;
    uint8_t owner;
    uint8_t hidden_from; /* a bit for each client */
    uint8_t level;       /* its level's bit, if it is map-placed */
    uint16_t outer;      /* of a subobject */
    uint32_t born;       /* the commit that spawned it */
    uint32_t forced;     /* how often, by a force update, a sleep or a call */
    uint32_t ordered;    /* how often its owner, a trait or a hiding was set, also to what it was */
    uint64_t traits[REF_TRAITS]; /* a link is an actor's number, and a distance is whole */
    double location[3];
    uint64_t digest;                 /* of the core values, but for whom they name */
    uint32_t values[REF_PROPERTIES]; /* the core's, by their numbers in `struct values` */
};

struct ref_view {
    uint32_t target;
    bool at_point;
    double point[3];
};

struct ref_client {
    uint64_t traits[REF_CLIENT_TRAITS]; /* but for the space, which its seat has */
    uint32_t ruled; /* how often a trait or a view was set, other than by moving a point */
    struct ref_view views[THRONG_MAX_VIEWERS];
};

/* All that a simulation has said. A destroyed actor stays, with its last state. */
struct ref_world {
    struct ref_client clients[REF_CLIENTS];
    uint32_t commit; /* its number */
    uint32_t end;    /* one past the last actor */
    struct ref_actor actors[];
};

/* A client as the appliance knows it: from the simulation, and from its connection. */
struct ref_seat {
    uint32_t client;
    const struct ref_client *said;
    uint64_t connection; /* its id, or 0 */
    bool admitted;
    uint8_t levels;         /* a bit for each that it has loaded, with the simulation's values */
    uint32_t level_entries; /* how often it has loaded or unloaded one */
    uint32_t space;         /* which an admission sets only if its connection is still there */
};

/* A new world with room for every actor, and a copy with room for no more. free() ends both. */
struct ref_world *ref_create(void);
struct ref_world *ref_copy(const struct ref_world *world);

/*
 * A commit destroys last. This is `after` just before that, or NULL if it destroys nothing. An
 * actor that came and went without being `sent` stays gone.
 */
struct ref_world *ref_spare(const struct ref_world *before, const struct ref_world *after,
                            const bool sent[REF_ACTORS]);

enum ruling {
    RULED_OUT,
    RULED_IN,
    RULED_BY_DISTANCE,
};

/* The living actor that one of the three link traits names, or 0. */
uint32_t ref_link(const struct ref_world *world, uint32_t actor, enum throng_trait trait);

/* Marks the living actors that owner actors, parents and subobjects' actors lead to, in any mix. */
void ref_reach(const struct ref_world *world, uint32_t actor, bool reached[REF_ACTORS]);

/* A subobject's actor, or any other actor itself. */
static inline uint32_t ref_whole(const struct ref_world *world, uint32_t actor)
{
    return world->actors[actor].outer ? world->actors[actor].outer : actor;
}

uint32_t ref_owner(const struct ref_world *world, uint32_t actor);

/* The actor whose location and cull distance stand for this one's. */
uint32_t ref_anchor(const struct ref_world *world, uint32_t actor);

/* Rule 0. */
bool ref_bars(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor);

/* Relevancy, but for the distance itself, as if the actor lived. */
enum ruling ref_rule(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor);

enum throng_proxy ref_proxy(const struct ref_world *world, uint32_t client, uint32_t actor);

enum disclosure {
    SHOWN_NOTHING,
    SHOWN_INITIAL,
    SHOWN_CURRENT,
};

/* What a client that holds the actor is sent of a property with this condition. */
enum disclosure ref_disclose(const struct ref_world *world, const struct ref_seat *seat,
                             uint32_t actor, enum throng_condition condition);
