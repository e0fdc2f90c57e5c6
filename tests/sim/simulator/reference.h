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
    const struct throng_class_spec *cls;
    bool alive, located;
    uint8_t owner;
    uint8_t hidden_from;         /* a bit for each client */
    uint32_t forced;             /* how often, by a force update or a sleep */
    uint64_t traits[REF_TRAITS]; /* a link is an actor's number, and a distance is whole */
    double location[3];
    uint64_t values[REF_PROPERTIES]; /* a fingerprint, or for a reference an actor's number */
};

struct ref_view {
    uint32_t target;
    bool at_point;
    double point[3];
};

struct ref_client {
    uint64_t traits[REF_CLIENT_TRAITS];
    struct ref_view views[THRONG_MAX_VIEWERS];
};

/* All that a simulation has said. A destroyed actor stays, with its last state. */
struct ref_world {
    struct ref_client clients[REF_CLIENTS];
    uint32_t end; /* one past the last actor */
    struct ref_actor actors[];
};

/* A new world with room for every actor, and a copy with room for no more. free() ends both. */
struct ref_world *ref_create(void);
struct ref_world *ref_copy(const struct ref_world *world);

enum ruling {
    RULED_OUT,
    RULED_IN,
    RULED_BY_DISTANCE,
};

/* The living actor that one of the three link traits names, or 0. */
uint32_t ref_link(const struct ref_world *world, uint32_t actor, enum throng_trait trait);

/* The actor whose location and cull distance stand for this one's. */
uint32_t ref_anchor(const struct ref_world *world, uint32_t actor);

/* Relevancy, but for the distance itself. */
enum ruling ref_rule(const struct ref_world *world, uint32_t client, uint32_t actor);

enum throng_proxy ref_proxy(const struct ref_world *world, uint32_t client, uint32_t actor);

enum disclosure {
    SHOWN_NOTHING,
    SHOWN_INITIAL,
    SHOWN_CURRENT,
};

/* What a client that holds the actor is sent of a property with this condition. */
enum disclosure ref_disclose(const struct ref_world *world, uint32_t client, uint32_t actor,
                             enum throng_condition condition);
