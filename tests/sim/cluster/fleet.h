/*
 * A cluster on the virtual clock: a rig for the origin and one for each edge, over a fake bus.
 *
 * Running any of the rigs runs them all, so rig_frame(), rig_join() and game.h work as ever: a
 * player is on the appliance whose rig dialled it. Every rig's `server` is the origin's, but
 * commit on the origin's rig.
 */
#pragma once

#include "control/cluster/office.h"
#include "tests/sim/cluster/fake_bus.h"
#include "tests/sim/rig/rig.h"

enum {
    FLEET_NODES = 6,
    NEWS_TEXT_BYTES = 4096,
};

/* An appliance. A test may change `config` and the rig's options for its next life. */
struct node {
    struct fleet *fleet;
    struct rig *rig;
    struct cluster *cluster; /* NULL while it is dead */
    struct cluster_config config;
    char name[16]; /* "origin", "edge1", ... */
    struct bus_port *port;
    bool wants_feed;                  /* it is mended as soon as this origin would take one */
    uint32_t reports[NEWS_FATAL + 1]; /* by kind */
    char news[NEWS_TEXT_BYTES];       /* the latest; THRONG_SIM_NEWS=1 prints them */
};

struct fleet {
    struct fake_bus bus;
    struct node nodes[FLEET_NODES]; /* the origin is the first */
    uint32_t node_count;
    const struct office *office; /* unless NULL, each appliance starts with this one alone */
};

/* Makes `origin`, which has had no client, the first appliance, which is yet to start. */
struct fleet *fleet_create(struct rig *origin);

/* With every rig, the origin's too. */
void fleet_destroy(struct fleet *fleet);

/* A dead one: see node_start(). */
struct node *fleet_add(struct fleet *fleet, enum cluster_role role);

/* fleet_create(), with so many edges, and all started and settled. */
struct fleet *fleet_around(struct rig *origin, uint32_t edges);

static inline struct fleet *fleet_start(struct rig_options options, uint32_t edges)
{
    return fleet_around(rig_create(options), edges);
}

/* Runs, with no commit, until each living edge serves the origin's last frame. */
void fleet_settle(struct fleet *fleet);

/* A new life. The origin's feed is mended as it runs, unless `wants_feed` is cleared first. */
void node_start(struct node *node);

/* Its clients hear nothing more. Only one that is stopped says goodbye on the bus. */
void node_kill(struct node *node);
void node_stop(struct node *node);

/* As SIGSTOP and SIGCONT: its shards and feed stand too, and the bus holds what comes for it. */
void node_freeze(struct node *node, bool is_frozen);
