/*
 * The swarm: a client for every player, in one thread, behind a network with loss and delay. Most
 * are light; at least 2%, and at least 100, are full. All are if the scene has a level or talk.
 * It is given its time and its wire.
 */
#pragma once

#include "bench/check/checker.h"
#include "bench/swarm/meter.h"
#include "bench/swarm/wire.h"
#include "bench/workload/fault.h"
#include "protocol/netcode/token.h"

struct swarm_config {
    const struct record *record; /* with its first step applied */
    struct wire *wire;           /* borrowed */
    struct realm realm;
    struct address appliance;
    uint64_t unix_s;
    struct random random; /* for tokens and keys */
    uint64_t seed;        /* for loss */
    uint32_t tick_hz;
    enum fault fault;
    double loss; /* the chance, in each direction */
    uint64_t up_delay_us, down_delay_us;
};

struct tally {
    /* Clients, now. */
    uint32_t connected, synced, ended;
    uint32_t full, verified;                  /* the latter after swarm_is_settled() was final */
    enum throng_disconnect_reason end_reason; /* of the first that ended */

    /* Running totals. */
    uint64_t wire_bytes; /* from the appliance, Ethernet header included */
    uint64_t unsent;     /* datagrams that the wire had no room for */
    uint64_t refused;    /* packets from the appliance that were late, or no good */
    uint64_t messages[LANE_KINDS], inputs_lost; /* as their receivers saw them */
    struct service service;
    struct findings findings;
};

/* False if a client was disconnected, or could not connect. */
bool tally_is_whole(const struct tally *tally, struct throng_error *error);

struct swarm;

struct swarm *swarm_create(const struct swarm_config *config, uint64_t now_us);
void swarm_destroy(struct swarm *swarm);

/* Takes one burst off the wire. False if there was none. */
bool swarm_receive(struct swarm *swarm, uint64_t now_us);

/* Starts the clients whose time has come, and lets each one whose turn it is send its packet. */
void swarm_send(struct swarm *swarm, uint64_t now_us);

/* Delivers, in both directions, what has been delayed for long enough. Call it after those two. */
void swarm_deliver(struct swarm *swarm, uint64_t now_us);

/* The world has come to rest, so clients make no more calls. It comes before the next. */
void swarm_hush(struct swarm *swarm);

/* Whether every full client holds exactly the last step. As checker_is_settled(). */
bool swarm_is_settled(struct swarm *swarm, bool final);

/* Every client says goodbye, with no loss or delay. */
void swarm_leave(struct swarm *swarm, uint64_t now_us);

void swarm_tally(const struct swarm *swarm, struct tally *tally);
