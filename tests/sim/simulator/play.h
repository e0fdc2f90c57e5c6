/*
 * One seed's play: a random game on a rig, over faulty links, held against the reference model.
 *
 * The script changes the server and the model's draft alike.
 */
#pragma once

#include "tests/sim/simulator/copies.h"
#include "tests/sim/simulator/items.h"
#include "tests/sim/simulator/observer.h"
#include "tests/sim/simulator/tallies.h"
#include "tests/sim/simulator/values.h"

enum {
    PLAY_CLASSES = 8,
    PLAY_RPCS = 6,
    PLAY_COMMITS = 512,
    PLAY_ACTIONS = 32,
    PLAY_INSTANCES = 12, /* of levels, in a world's life */
    PLACED_VALUES = 3,
    TEAR_OFF = -1, /* in place of an RPC's number */
};

/* A seed leaves some of these out, so that no feature always covers for another. */
enum feature {
    FEATURE_COMPOSITES,
    FEATURE_BULK,
    FEATURE_CALLS,
    FEATURE_SUBOBJECTS,
    FEATURE_ENDINGS, /* tear-off, and temporary classes */
    FEATURE_LEVELS,
    FEATURE_JOINING,
    FEATURE_INHERITANCE,
    FEATURE_RATES,
    FEATURES,
};

struct play_class {
    char path[24];
    struct throng_class_spec declared, spec; /* without and with what it inherits */
    struct throng_property_spec properties[REF_PROPERTIES];
    struct throng_rpc_spec rpcs[PLAY_RPCS];
    struct play_class *parent;
    int location; /* a property's number, or -1 */
    bool faces;
    size_t core_bytes; /* or more */

    /* Once the server has it: sets of properties. */
    const struct throng_class *added;
    uint32_t bulk, with_assets;
    uint32_t references, with_references; /* for `resolved`, and for `resolved_within` */
};

struct play_actor {
    throng_actor handle;
    uint64_t guid;
    const struct play_class *cls;
    bool restless, stowed, is_recovered;
    uint32_t chatter;   /* for how many more rounds it is called */
    uint64_t called_us; /* the `until_us` of its last call or tear-off */

    const struct level_instance *instance; /* if it is map-placed */
    struct ref_actor as_placed;
    uint32_t destroyed_in; /* the commit, unless it went with its level */
};

struct play_client {
    uint64_t id;
    struct visit *visit; /* the latest */
    uint32_t visits, kicks, refusals;
    uint64_t rate_changed_us;
    uint64_t levels_told_us, levels_told_frame; /* of the feed's last news of its levels */
    uint64_t admitted, refused; /* the last connection that the script has answered, and refused */
    uint64_t dismissed;         /* the one that the commit at hand has ended */
    bool ready;                 /* the server has been told that it is, in `ready_space` */
    uint32_t ready_space;
    uint32_t said_space; /* by the last order, even an admission that missed its connection */
    uint64_t editions_loaded[PLAY_LEVELS]; /* a set: by any of its visits */
};

/* A change of a client's space: for one connection, or with 0 whatever it has. */
struct order {
    uint32_t commit, client, space;
    uint64_t connection;
};

struct play_level {
    struct throng_level *editions[EDITIONS];
    struct play_class *classes[PLAY_PLACEMENTS];
};

struct level_instance {
    uint32_t level, space;
    uint32_t first, count; /* its actors */
    bool removed;
};

/* A call in any direction, or a tear-off. Its number is its serial, from 1. */
struct play_call {
    uint32_t actor, cargo;
    int rpc;
    bool reliable;
    enum throng_rpc_target to;
    uint32_t commit;
    uint32_t moment;   /* when it was applied, or when a client made it */
    uint64_t until_us; /* by when every shard has come to it */
    const struct visit *caller;
    bool is_repeated;     /* a simulation had it, and died before its next commit */
    uint64_t due, ran[2]; /* sets of visits; it runs at a client and at its witness */
};

struct play {
    uint64_t dice, operator_dice, outage_dice, features;
    struct rig *rig;
    struct play_tallies *tallies;
    struct copies *copies;
    double metre, extent; /* in the game's units: actors start within the extent of the origin */

    struct play_class classes[PLAY_CLASSES];
    struct throng_property_spec parts[4096];
    uint32_t part_count;
    struct play_actor actors[REF_ACTORS];
    struct play_client clients[REF_CLIENTS];
    struct visit *visits[RIG_PLAYERS]; /* as the rig's players */
    struct map actor_by_handle, actor_by_guid;
    uint32_t weights[PLAY_ACTIONS], rounds_per_turn, focus;

    struct values values;
    struct inventory inventory;
    struct play_level levels[PLAY_LEVELS];
    struct level_instance instances[PLAY_INSTANCES];
    uint32_t instance_count, instances_spawned;
    struct play_call *calls;
    uint32_t last_call, applied_call, judged_call, call_capacity;
    struct order *orders;
    uint32_t order_count, applied_orders, order_capacity;

    struct ref_world *draft;
    struct ref_world *commits[PLAY_COMMITS];
    const struct ref_world *sent[PLAY_COMMITS]; /* merged commits are one */
    uint32_t commit_count, sent_count, applied_count;
    uint32_t sent_before; /* by simulations that have died, less what was abandoned */
    bool has_outages;
    bool is_cutting;   /* the feed is telling less than has happened */
    bool is_greeting;  /* a new stream is due, or has yet to tell of all the clients */
    bool is_restoring; /* the appliance has restarted, and has yet to apply the whole world */
    uint64_t applied_us, audited_us;
    struct history history;
};

/* Plays a seed to its end and adds to the tallies, or fails the test. */
void play_seed(uint64_t seed, struct play_tallies *tallies);

uint64_t play_bits(struct play *play);

static inline uint32_t play_pick(struct play *play, uint32_t count)
{
    return (uint32_t)(play_bits(play) % count);
}

static inline bool play_one_in(struct play *play, uint32_t count)
{
    return play_pick(play, count) == 0;
}

static inline bool play_has(const struct play *play, enum feature feature)
{
    return play->features >> feature & 1;
}

/* The commit that left its initial values. A map-placed actor's are from before any. */
static inline uint32_t play_first_commit(const struct play *play, uint32_t actor)
{
    return play->actors[actor].instance ? 0 : play->draft->actors[actor].born;
}

/* By a handle or a NetGUID. 0 for one that the play has not had. */
uint32_t play_actor_named(const struct play *play, uint64_t name);

uint32_t play_client_named(const struct play *play, uint64_t id);

/* From -`most` to `most`. */
static inline double play_spread(struct play *play, double most)
{
    return ((double)(play_bits(play) >> 11) * 0x1p-52 - 1) * most;
}

#define ONE_OF(play, ...) \
    ((const double[]){__VA_ARGS__}[play_pick(play, COUNT_OF(((const double[]){__VA_ARGS__})))])

/* Fails the test with a sentence, and the model's recent view of `actor` unless that is 0. */
__attribute__((noreturn)) void play_fail(const struct play *play, const struct observer *observer,
                                         uint32_t actor, const char *what);

static inline void play_require(const struct play *play, bool holds, const char *what)
{
    if (!holds)
        play_fail(play, NULL, 0, what);
}

static inline void observer_require(const struct observer *observer, uint32_t actor, bool holds,
                                    const char *what)
{
    if (!holds)
        play_fail(observer->visit->play, observer, actor, what);
}
