/* The players and classes of rules.h, with an RPC of every kind and a record of what was heard. */
#pragma once

#include "tests/sim/rig/rules.h"

/* Each takes a number, a reference, and a blob whose bytes follow from that number. */
enum rpc {
    OWNER_RELIABLE,
    OWNER_UNRELIABLE,
    ALL_RELIABLE,
    ALL_UNRELIABLE,
    SERVER_RELIABLE,
    SERVER_UNRELIABLE,
    RPC_COUNT,
};

enum {
    ARGUMENTS = 3,
    ARGUMENT_BYTES = 4 + 8 + 4, /* stored, besides the blob's own */
};

extern const struct throng_rpc_spec rpcs[RPC_COUNT];

struct call {
    enum rpc rpc;
    uint32_t number;
    uint64_t about;
    size_t size; /* of the blob */
};

struct heard {
    struct call call;
    uint64_t actor;  /* a NetGUID, or for the simulation a handle */
    uint64_t caller; /* for the simulation */
    /* For a player: the replica's values, and how many events came before. */
    uint64_t health;
    struct throng_value secret;
    uint32_t event_count;
};

struct record {
    struct heard *calls;
    uint32_t count, capacity;
};

extern struct record simulation;
struct record *record_of(const struct player *player);

/* Decodes a callback's arguments, and asserts that the blob is whole. */
struct call call_from(int rpc, const struct throng_value *args, size_t count);

/* The blob lasts until the next use. */
void call_arguments(struct call call, struct throng_value args[ARGUMENTS]);

/* Calls to the simulation are recorded, unless the options have a `called` of their own. */
void calls_start(void);
void calls_start_with(struct rig_options options);
void calls_stop(void);

const struct throng_class *calls_class(struct throng_class_spec spec);
struct player *calls_join(uint64_t client_id);

/* An actor at the origin that every player has come to hold. */
throng_actor spawn_held(const struct player *owner);

enum throng_status try_down(throng_actor actor, struct call call);
enum throng_status try_up(const struct player *from, const struct throng_replica *replica,
                          struct call call);

/* These must succeed. They name no actor, and their blob is empty. */
void call_down(throng_actor actor, enum rpc rpc, uint32_t number);
void call_up(const struct player *from, throng_actor actor, enum rpc rpc, uint32_t number);

/* Asserts that the record has `count` calls, numbered up from `first`, and empties it. */
void expect_calls(struct record *record, uint32_t first, uint32_t count);
