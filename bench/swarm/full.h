/* A full client: an instance of libthrong-client, whose replicas are shown to the checker. */
#pragma once

#include "bench/swarm/sight.h"
#include "bench/swarm/standing.h"
#include "bench/swarm/voice.h"
#include "protocol/base/random.h"

/* All of it is borrowed. */
struct full_config {
    const struct record *record;
    struct checker *checker;
    const struct throng_level_spec *level; /* or NULL */
    enum fault fault;
};

struct full {
    struct throng_client *client;
    struct standing standing;
    struct witness witness;
    struct voice voice;

    const struct record *record;
    struct checker *checker;
    uint64_t now_us;
    uint32_t sequence;  /* of the last link packet applied */
    uint32_t unacked;   /* datagrams since it last sent one */
    uint64_t audit_due; /* a frame */
    uint64_t sightings; /* of the packet at hand */
};

/* With a level, which it loads, or in a crowd, it has no state until its first sync is complete. */
struct full *full_create(uint32_t player, const uint8_t token[THRONG_TOKEN_BYTES],
                         const struct full_config *config, struct random *random);
void full_destroy(struct full *full);

/* It becomes a new client of the same player, in place, as the checker may still point at it. */
void full_restart(struct full *full, const uint8_t token[THRONG_TOKEN_BYTES],
                  const struct full_config *config, struct random *random);

/* False for a link packet that was late or not authentic. */
bool full_receive(struct full *full, const uint8_t *data, size_t size, uint64_t now_us);

/* Whether it must send now, and not wait for its turn, for every packet to be acked. */
bool full_must_send(const struct full *full);

/* As throng_client_send(), after any input and call that is due. */
size_t full_send(struct full *full, uint8_t out[THRONG_MAX_DATAGRAM_BYTES], uint64_t now_us);

/* It makes no more calls. */
void full_hush(struct full *full);

/* Has its whole set of replicas audited, if that is due. `view` is room to work in. */
void full_audit(struct full *full, struct view *view);

/* As checker_is_settled(). */
bool full_is_settled(struct full *full, struct view *view, bool final);
