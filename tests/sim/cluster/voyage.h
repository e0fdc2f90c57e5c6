/*
 * A random game on a fleet, in any weather: what its script did, for its referee to hold the
 * clients to. Every actor is in every player's range, so each should always hold them all.
 */
#pragma once

#include "tests/sim/cluster/fleet.h"
#include "tests/sim/rig/calls.h"

enum {
    SAILORS = 5, /* whose client ids are their numbers */
    VOYAGE_NODES = 3,
    CAPTAINS = 2, /* simulations: the rig's, which spawns all, and its consort */
    MOST_THINGS = 256,
    MOST_STATES = 8192,
    MOST_ORDERS = 4096,
    MOST_BERTHS = RIG_PLAYERS, /* so that any one rig can have them all */
};

/* An actor. The first are the sailors' own, which stay theirs. */
struct thing {
    struct throng_server *holder; /* NULL while it is being handed over */
    throng_actor handle;          /* the holder's */
    uint64_t guid, owner;
    uint32_t state; /* the newest */
    bool is_ended, is_torn_off;
};

/* A thing as a commit left it. Its health is its place in `states`, and so tells the rest. */
struct state {
    struct thing *thing;
    uint64_t owner;
};

/* A reliable call to clients. Its number is its place in `orders`. */
struct order {
    uint32_t state, captain;
    unsigned audience; /* a set of sailors */
};

struct ticket {
    uint8_t token[THRONG_TOKEN_BYTES];
    uint32_t origin_deaths; /* when it was issued */
    uint32_t connections;
};

/* One try at a connection. */
struct berth {
    struct player *player;
    struct ticket *ticket;
    uint32_t sailor;
    uint64_t dialled_us;
    bool has_connected, is_over;
    bool has_rival; /* another of that sailor's has overlapped it */
    /* Of each simulation's calls, none before the first may run, and all from the second must. */
    uint32_t next_order[CAPTAINS], first_due[CAPTAINS];
    uint32_t next_order_on[MOST_THINGS];
    uint32_t calls_made, calls_run;
    uint32_t seen[MOST_THINGS]; /* the last state */
};

struct voyage {
    struct fleet *fleet;
    uint64_t seed;
    bool is_harsh; /* an edge may be parted, so a client may be cut off */
    bool loses_origin, passes_things, hands_over;
    bool is_lawless; /* the bus lies, so the referee does not judge */
    uint32_t origin_deaths;
    uint64_t fault_ends_us[VOYAGE_NODES + 1]; /* of each node, and of the bus; 0 if it has none */
    uint64_t feed_returns_us, consort_returns_us;
    struct throng_server *consort;
    struct session *consort_feed; /* NULL while it is cut */

    struct thing things[MOST_THINGS];
    struct state states[MOST_STATES];
    struct order orders[MOST_ORDERS];
    struct ticket tickets[MOST_BERTHS];
    struct berth berths[MOST_BERTHS];
    uint32_t thing_count, state_count, order_count, ticket_count, berth_count;
    const struct ticket *aboard[SAILORS]; /* as the simulation was told */
};

extern struct voyage voyage;

#define EACH_BERTH(berth)                         \
    struct berth *berth = voyage.berths;          \
    (berth) < voyage.berths + voyage.berth_count; \
    (berth)++

/* voyage.c: the script. It uses the `rig` and `plain` of rules.h, as the origin's. */

void voyage_start(uint64_t seed);
void voyage_stop(void);

/* One frame of the game. Whoever has no connection joins some appliance in time. */
void voyage_play(void);

/* The same with no write and no call. */
void voyage_idle(void);

/* voyage_weather.c */

void weather_change(void);
void weather_calm(void);

/* Carries the consort's feed, unless it is cut. */
void weather_carry(struct rig *polled);

/* Kills a node, and gives up its players. */
void weather_sink(struct node *node);

/* voyage_referee.c */

struct throng_server_callbacks purser_callbacks(void);
struct throng_client_callbacks mate_callbacks(void);
void mate_inspect(struct player *player, const struct throng_replica *replica);

/* Before each frame. */
void mate_review(void);

/* What is not yet as it must be in the end, or NULL. */
const char *mate_complaint(void);
