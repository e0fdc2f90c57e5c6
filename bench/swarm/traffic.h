/* The swarm's inside, and the traffic between its clients and the wire, with loss and delay. */
#pragma once

#include "bench/dice.h"
#include "bench/swarm/full.h"
#include "bench/swarm/light.h"
#include "bench/swarm/swarm.h"

struct swarm {
    struct swarm_config config;
    uint32_t clients, full_stride; /* a client whose number is a multiple of the stride is full */
    struct light *lights;          /* by client; a full one's is unused */
    struct full **fulls;           /* by client, or NULL */
    struct fast_ciphers *ciphers;
    struct checker *checker;
    struct view view;
    struct meter meter;
    struct dice dice;
    struct byte_queue going_up, coming_down; /* parcels */
    struct buffer handed; /* labels of full clients' packets that went to the wire */
    size_t flushed_bytes; /* of those */

    uint64_t started_us, turn_us;
    uint64_t turns; /* taken so far: turn n is that of client n % clients */
    uint32_t started, most_joining;
    struct tally tally;
};

/* Has a client send what it has due. */
void traffic_speak(struct swarm *swarm, uint32_t client, uint64_t now_us);

static inline void traffic_flush(struct wire *wire)
{
    if (wire->flush)
        wire->flush(wire);
}
