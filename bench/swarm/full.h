/* A full client: an instance of libthrong-client, whose replicas are shown to the checker. */
#pragma once

#include "bench/check/checker.h"
#include "bench/swarm/standing.h"
#include "protocol/base/random.h"

struct full {
    struct throng_client *client;
    struct standing standing;
    struct witness witness;

    const struct record *record;
    struct checker *checker;
    uint64_t now_us;
    uint32_t sequence;  /* of the last link packet applied */
    uint32_t unacked;   /* datagrams since it last sent one */
    uint64_t audit_due; /* a frame */
    struct sighting *sightings;
    uint32_t sighting_capacity;
};

struct full *full_create(uint32_t player, const uint8_t token[THRONG_TOKEN_BYTES],
                         const struct record *record, struct checker *checker,
                         struct random *random);
void full_destroy(struct full *full);

/* False for a link packet that was late or not authentic. */
bool full_receive(struct full *full, const uint8_t *data, size_t size, uint64_t now_us);

/* Whether it must send now, and not wait for its turn, for every packet to be acked. */
bool full_must_send(const struct full *full);

/* As throng_client_send(). */
size_t full_send(struct full *full, uint8_t out[THRONG_MAX_DATAGRAM_BYTES], uint64_t now_us);

/* Has its whole set of replicas audited, if that is due. */
void full_audit(struct full *full);

/* As checker_is_settled(). */
bool full_is_settled(struct full *full, bool final);
