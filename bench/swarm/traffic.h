/* The swarm's inside, and the traffic between its clients and the wire, with loss and delay. */
#pragma once

#include "bench/dice.h"
#include "bench/swarm/full.h"
#include "bench/swarm/junk.h"
#include "bench/swarm/light.h"
#include "bench/swarm/swarm.h"

struct swarm {
    struct swarm_config config;
    uint32_t clients,
        full_stride; /* a client whose number is a multiple of the stride is full; 0: none is */
    struct light *lights;            /* by client; a full one's is unused */
    struct full **fulls;             /* by client, or NULL */
    uint64_t *dialled_us;            /* by client, with edges; or NULL */
    struct throng_level_spec *level; /* that each has loaded, or NULL */
    struct fast_ciphers *ciphers;
    size_t key_bytes;        /* as light_key_bytes() */
    struct checker *checker; /* or NULL, and then the meter is unused too */
    struct view view;
    struct meter meter;
    struct dice dice;
    struct junk *junk;                       /* or NULL */
    struct byte_queue going_up, coming_down; /* parcels */
    struct buffer handed; /* labels of full clients' packets that went to the wire */
    size_t flushed_bytes; /* of those */

    uint64_t started_us, turn_us;
    uint64_t now_us; /* at the last swarm_send() */
    uint64_t turns;  /* taken so far: turn n is that of client n % clients */
    uint32_t started;
    enum cue cue;
    uint64_t wave_began_us, stirred_us;
    uint64_t leavers; /* turns to rejoin so far, which go round as the others do */
    struct tally tally;
};

static inline bool swarm_is_stirred(const struct swarm *swarm)
{
    return swarm->cue >= CUE_STIR && swarm->cue < CUE_HUSH;
}

/* They are shared out in order, and the appliance itself gets the first. */
static inline uint32_t swarm_clients_each(const struct swarm *swarm)
{
    return (swarm->clients + swarm->config.edge_count) / (swarm->config.edge_count + 1);
}

/* Makes every client. It comes before any connects, since it would stall those that have. */
void doors_load_levels(struct swarm *swarm);

/* Starts the clients whose time has come, and has those rejoin whose turn it is. */
void doors_turn(struct swarm *swarm, uint64_t now_us);

/* If its edge gave up waiting for the origin, it dials again, as a game would. Else false. */
bool doors_redial(struct swarm *swarm, uint32_t client, uint64_t now_us);

/* With no loss or delay. The tally is the caller's to keep. */
void doors_say_goodbye(struct swarm *swarm, uint32_t client, uint64_t now_us);

static inline struct standing traffic_standing(const struct swarm *swarm, uint32_t client)
{
    return swarm->fulls[client] ? swarm->fulls[client]->standing : swarm->lights[client].standing;
}

/* Has a client send what it has due. */
void traffic_speak(struct swarm *swarm, uint32_t client, uint64_t now_us);

static inline void traffic_flush(struct wire *wire)
{
    if (wire->flush)
        wire->flush(wire);
}
