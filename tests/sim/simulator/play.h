/*
 * One seed's play: a random game on a rig, over faulty links, held against the reference model.
 *
 * The script changes the server and the model's draft alike. Each client is watched twice: as it
 * is, and through a *witness*, a client with the same keys that hears every packet at the port.
 */
#pragma once

#include "protocol/base/map.h"
#include "tests/sim/rig.h"
#include "tests/sim/simulator/history.h"

enum {
    PLAY_CLASSES = 8,
    PLAY_COMMITS = 512,
    PLAY_ACTIONS = 32,
    PLAY_TEXT_BYTES = 300,
};

/* X(name): how often each kind of check had something to judge, and what the plays came to. */
#define TALLIES(X)     \
    X(packets)         \
    X(records)         \
    X(withheld_values) \
    X(stale_records)   \
    X(despawns)        \
    X(old_values)      \
    X(proxy_changes)   \
    X(resolutions)     \
    X(deadlines)       \
    X(full_budgets)    \
    X(merged_commits)  \
    X(refused_calls)   \
    X(kicks)           \
    X(converged_replicas)

struct tallies {
#define X(name) uint64_t name;
    TALLIES(X)
#undef X
    uint64_t digest; /* of every packet sent, and its time */
};

/* A replica as the callbacks have told of it. */
struct copy {
    bool held, destroyed, touched;
    enum throng_proxy proxy;
    uint64_t frame;
    uint32_t shown;                  /* the earliest moment that its values can be from */
    uint64_t values[REF_PROPERTIES]; /* fingerprints */
    uint16_t targets[REF_PROPERTIES];
};

struct observer {
    struct visit *visit;
    const char *name;
    struct throng_client *client;
    uint64_t payload_bytes;
    struct copy copies[REF_ACTORS];
};

/* One attempt to connect, and the connection that comes of it. */
struct visit {
    struct play *play;
    uint32_t client;
    struct player *player;
    struct observer real, witness;
    bool troubled; /* its link or its port has had a fault, or its join has been held up */
    bool kicked;
    uint64_t calm_from_us, sent_us;
    double debt_bytes; /* sent, less what its rate has paid for, as of `sent_us` */
};

struct play_class {
    char path[24];
    struct throng_class_spec spec;
    struct throng_property_spec properties[REF_PROPERTIES];
    int location; /* a property's number, or -1 */
};

struct play_actor {
    throng_actor handle;
    uint64_t guid;
    const struct play_class *cls;
    bool restless;
};

struct play_client {
    uint64_t id;
    struct visit *visit; /* the latest */
    uint32_t visits, kicks;
    uint64_t rate_changed_us;
};

struct play {
    uint64_t dice;
    struct rig *rig;
    struct tallies *tallies;
    double metre, extent; /* in the game's units: actors start within the extent of the origin */

    struct play_class classes[PLAY_CLASSES];
    struct play_actor actors[REF_ACTORS];
    struct play_client clients[REF_CLIENTS];
    struct visit *visits[RIG_PLAYERS]; /* as the rig's players */
    struct map actor_by_handle, actor_by_guid;
    uint32_t weights[PLAY_ACTIONS], rounds_per_turn, focus;

    struct ref_world *draft;
    struct ref_world *commits[PLAY_COMMITS];
    const struct ref_world *sent[PLAY_COMMITS]; /* merged commits are one */
    uint32_t commit_count, sent_count, applied_count;
    uint64_t applied_us, audited_us;
    struct history history;
};

/* Plays a seed to its end and adds to the tallies, or fails the test. */
void play_seed(uint64_t seed, struct tallies *tallies);

uint64_t play_bits(struct play *play);

static inline uint32_t play_pick(struct play *play, uint32_t count)
{
    return (uint32_t)(play_bits(play) % count);
}

static inline bool play_one_in(struct play *play, uint32_t count)
{
    return play_pick(play, count) == 0;
}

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

/* schema.c */
void schema_choose(struct play *play);

/* Any value of a property that is no reference, often one near `last`. It may borrow `text`. */
struct throng_value schema_value(struct play *play, const struct throng_property_spec *spec,
                                 struct throng_value last, char text[PLAY_TEXT_BYTES]);

/* Equal for equal values, and 0 for none. */
uint64_t fingerprint(struct throng_value value);

/* actions.c: each makes one call on the server, and the same change to the draft. */
uint32_t act_spawn(struct play *play, uint32_t owner); /* 0 once the model has no more room */
void act_write(struct play *play, uint32_t actor, int property, uint32_t target);
void act_move(struct play *play, uint32_t actor, const double to[3]);
void act_set_owner(struct play *play, uint32_t actor, uint32_t owner);
void act_set_trait(struct play *play, uint32_t actor, enum throng_trait trait, uint64_t value);
void act_hide(struct play *play, uint32_t actor, uint32_t client, bool hidden);
void act_force(struct play *play, uint32_t actor, bool sleep);
void act_destroy(struct play *play, uint32_t actor);
void act_view(struct play *play, uint32_t client, unsigned viewer, struct ref_view view);
void act_set_client_trait(struct play *play, uint32_t client, enum throng_client_trait trait,
                          uint64_t value);
void act_kick(struct play *play, uint32_t client);

/* script.c */
void script_begin(struct play *play);
void script_round(struct play *play);

/* ledger.c: tells the history which commit became which frame. */
void ledger_open(struct play *play);
void ledger_commit(struct play *play);
void ledger_read_feed(struct rig *rig, const uint8_t *data, size_t size);
void ledger_keep_time(struct play *play);
void ledger_close(struct play *play);

/* faults.c */
void faults_dial(struct play *play, uint32_t client);
void faults_round(struct play *play);
void faults_heal(struct play *play);

/* observer.c */
void observer_start(struct observer *observer, struct visit *visit, const char *name,
                    const uint8_t *token, struct throng_client_options options);

/* records.c */
void observer_check_packet(struct observer *observer);

/* The earliest moment whose values the copy has, if it is right for `moment`. Otherwise 0. */
uint32_t observer_match(const struct observer *observer, uint32_t actor, uint32_t moment);

/* audit.c */
void audit_sent(struct player *player, const uint8_t *data, size_t size);
void audit_heard(struct player *player);
void audit_step(struct play *play);
void audit_convergence(struct play *play);
