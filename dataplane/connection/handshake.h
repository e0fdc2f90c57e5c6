/*
 * netcode's handshake, up to a valid response.
 *
 * Only a valid token takes memory: one entry, which binds our challenge to the token and to the
 * address that sent it. A full table refuses, and never evicts.
 */
#pragma once

#include "dataplane/connection/connection.h"

struct handshakes {
    struct connections *connections;
    struct handshake *entries;
    uint32_t count, capacity;
    uint32_t cursor; /* of the sweep */
    struct map by_address, by_token;
    uint8_t challenge_key[KEY_BYTES];
    uint64_t challenges;
};

void handshakes_init(struct handshakes *handshakes, struct connections *connections,
                     struct arena *arena);

/* These return the counter that the datagram goes under. */
enum counter handshake_request(struct handshakes *handshakes, const struct datagram *datagram,
                               struct instant now);

/* COUNTER_DROP_STRANGER if its address has no handshake. A valid response sets `*created`. */
enum counter handshake_response(struct handshakes *handshakes, const struct datagram *datagram,
                                struct netcode_packet *packet, uint64_t now_us,
                                struct connection **created);

/* Looks at the next few entries, and forgets those that have timed out. */
void handshakes_sweep(struct handshakes *handshakes, uint64_t now_us);
