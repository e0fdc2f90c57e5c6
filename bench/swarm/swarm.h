/*
 * The swarm: a client for every player, in one thread, behind a network with loss and delay. Most
 * are light; at least 2%, and at least 100, are full. All are if the scene has a level or calls.
 * It is given its time and its wire.
 *
 * Without a record all clients are light, and nothing is checked or metered. It then takes no cue.
 */
#pragma once

#include "bench/check/checker.h"
#include "bench/swarm/meter.h"
#include "bench/swarm/wire.h"
#include "bench/workload/fault.h"
#include "protocol/netcode/token.h"

struct swarm_config {
    const struct scene *scene;
    const struct record *record; /* of that scene, with its first step applied; or NULL */
    const uint64_t *client_ids;  /* by client, without a record; or NULL for their numbers */
    struct wire *wire;           /* borrowed */
    struct realm realm;
    struct address appliance;
    const struct address *edges; /* of that appliance; each gets as many clients as it does */
    uint32_t edge_count;
    uint64_t unix_s;
    struct random random; /* for tokens and keys */
    uint64_t seed;        /* for loss */
    uint32_t tick_hz;
    uint32_t token_life_s; /* 0 for an hour */
    enum fault fault;
    double loss; /* the chance, in each direction */
    uint64_t up_delay_us, down_delay_us;
    bool egress_limited;
    uint32_t joins_per_s; /* of the first wave, if more than suits real time */
    uint32_t newcomers;   /* so many of the clients, the last, wait for CUE_MEASURE */
    uint32_t junk_per_s;  /* only on memif */
};

/* They come in this order. Those in the middle may be left out. */
enum cue {
    CUE_JOIN,
    CUE_STIR,    /* the first wave has state: junk begins, and so do the scene's rejoins */
    CUE_MEASURE, /* the newcomers all ask at once, and evenness, paces and inputs count from here */
    CUE_HUSH,    /* the world has come to rest, so junk, rejoins and calls end */
};

/* Of a crowd's full clients, since CUE_MEASURE. The first two are those of the worst off. */
struct paces {
    double nearest_hz, slowest_hz, mean_nearest_hz;
};

struct tally {
    /* Clients, now. */
    uint32_t connected, synced, ended;
    uint32_t full, verified;                  /* the latter after swarm_is_settled() was final */
    enum throng_disconnect_reason end_reason; /* of the first that ended */

    /* From the first request of the first wave, and of the newcomers, until all were connected. */
    uint64_t connect_us, newcomers_connect_us;
    struct evenness evenness;
    struct paces paces;
    double replicas; /* that a full client holds, on average */

    /* Running totals. */
    uint64_t rejoins, full_rejoins;
    uint64_t sent, junk_sent; /* datagrams that the wire took */
    uint64_t junk_replies;
    uint64_t newer_frames; /* times that a client got state of one */
    uint64_t wire_bytes;   /* from the appliance, Ethernet header included */
    uint64_t unsent;       /* datagrams that the wire had no room for */
    uint64_t refused;      /* packets from the appliance that were late, or no good */
    uint64_t messages[LANE_KINDS], inputs_lost; /* as their receivers saw them */
    uint64_t inputs_made;                       /* between CUE_MEASURE and CUE_HUSH */
    struct latencies input_delays;              /* of those of them that came */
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

/* Sends a burst of junk, if any is due. True if more could be sent at once. */
bool swarm_send_junk(struct swarm *swarm, uint64_t now_us);

/* Delivers, in both directions, what has been delayed for long enough. Call it after those. */
void swarm_deliver(struct swarm *swarm, uint64_t now_us);

enum {
    SWARM_NAP_US = 500
};

/* All four, on the real clock. True if it is behind; if not, call it again after a nap. */
bool swarm_poll(struct swarm *swarm);

/* One that it has had, or passed, does nothing. */
void swarm_cue(struct swarm *swarm, enum cue cue, uint64_t now_us);

/* After CUE_HUSH: whether every full client holds exactly the last step. As checker_is_settled().
 */
bool swarm_is_settled(struct swarm *swarm, bool final);

/* Every client says goodbye, with no loss or delay. */
void swarm_leave(struct swarm *swarm, uint64_t now_us);

void swarm_tally(const struct swarm *swarm, struct tally *tally);
