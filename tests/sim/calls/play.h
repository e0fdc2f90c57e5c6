/* A random game with calls: what its script did, for its referee to hold the clients to. */
#pragma once

#include "tests/sim/rig/calls.h"

enum {
    PLAYERS = 4, /* whose client ids are their places on the rig */
    KINDS = 5,
    MOST_LIVES = 1024,
    MOST_VERSIONS = 8192,
    MOST_CALLS = 2048,
};

extern const struct throng_class_spec play_kinds[KINDS];

/* An actor as a commit left it. Its health is its place in `versions`, and so tells the rest. */
struct version {
    struct life *life;
    uint32_t previous; /* of the same life, or 0 */
    uint64_t owner, secret;
    unsigned hidden; /* from this set of players */
    double x, y;
};

struct life {
    throng_actor handle;
    uint32_t kind;
    bool written, destroyed;
    struct version now;
    uint32_t version;        /* the newest */
    uint64_t owned_since_us; /* the last change of owner */
    unsigned once_relevant;  /* to this set of players */

    /* The referee's: what each player has seen. */
    uint64_t guid;
    uint32_t seen[PLAYERS];
};

/* A call's number is its place in `downs`, or in its player's `ups`. */
struct down {
    struct call call;
    struct life *life;
    uint32_t version; /* 0 until it is committed */
    uint64_t committed_us;
    unsigned must, may, ran; /* sets of players */
};

struct up {
    struct call call;
    struct life *life;
    uint64_t made_us;
    bool ran;
};

struct seat {
    double x, y;
    struct up ups[MOST_CALLS];
    uint32_t up_count;
    uint32_t next_up, next_down; /* no reliable call before these may run any more */
};

struct play {
    struct life lives[MOST_LIVES];
    struct version versions[MOST_VERSIONS];
    struct down downs[MOST_CALLS];
    uint32_t life_count, version_count, down_count;
    struct seat seats[PLAYERS];
};

extern struct play play;

#define CHECK(condition)                                                   \
    do {                                                                   \
        if (!(condition))                                                  \
            cr_assert_fail("seed %lu: %s", rig->options.seed, #condition); \
    } while (0)

/* After each commit: settles who must and who may get the calls that a pass has yet to judge. */
void referee_commit(void);

/* Callbacks. */
void referee_replica(struct player *player, const struct throng_replica *replica);
void referee_down(void *user, struct throng_replica *replica, int rpc,
                  const struct throng_value *args, size_t count);
void referee_up(void *user, uint64_t client_id, throng_actor actor, int rpc,
                const struct throng_value *args, size_t count);

/* Once the traffic has stopped. */
void referee_end(struct player *player);
