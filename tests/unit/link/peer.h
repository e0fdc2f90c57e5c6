/* An appliance's end of one connection, which a test works by hand. */
#pragma once

#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "protocol/netcode/packet.h"
#include "tests/criterion.h"

enum {
    PEER_CLIENT_ID = 7,
    PEER_CONNECTION_ID = 0x123456,
    PEER_WORLD_ID = 99,
    PEER_NOW_UNIX_S = 1700000000,
    PEER_LIFE_S = 30,
    PEER_TIMEOUT_S = 5,
};

struct datagram {
    uint8_t data[MAX_DATAGRAM_BYTES];
    size_t size;
};

struct peer {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t seal_key[CIPHER_PORTABLE_KEY_BYTES];
    _Alignas(CIPHER_KEY_ALIGN) uint8_t open_key[CIPHER_PORTABLE_KEY_BYTES];
    struct link link;     /* from the HELLO on */
    struct key_pair keys; /* the link's */
    struct random random;
    struct realm realm;
    uint8_t token_bytes[THRONG_TOKEN_BYTES];
    struct token token;
    uint64_t sequence;
};

/* Issues a token for these addresses, which end with NULL. */
void peer_init(struct peer *peer, int32_t timeout_s, const char *const *addresses);

/* Netcode packets, under the token's keys. The second asserts that the packet is authentic. */
struct datagram peer_write(struct peer *peer, enum netcode_type type, const void *body,
                           size_t size);
struct netcode_packet peer_read(const struct peer *peer, struct datagram *datagram);

struct datagram peer_write_welcome(struct peer *peer, struct welcome welcome);

/* What a willing appliance answers to a request, a response or a HELLO, which it checks. */
struct datagram peer_answer(struct peer *peer, struct datagram datagram);

/* Link packets. The second asserts that the packet is authentic. */
struct datagram peer_seal(struct peer *peer, const void *payload, size_t size);
struct reader peer_open(struct peer *peer, struct datagram *datagram);
