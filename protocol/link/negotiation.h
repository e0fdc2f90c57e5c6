/*
 * The first netcode payloads, which agree on the protocol's version and the cipher, and give the
 * link its keys. The client repeats its HELLO until a WELCOME comes.
 */
#pragma once

#include <throng/types.h>

#include "protocol/link/cipher.h"

enum {
    PROTOCOL_VERSION = 1,
    NEGOTIATION_RANDOM_BYTES = 32,
    HELLO_BYTES = 4 + 2 + 2 + 1 + NEGOTIATION_RANDOM_BYTES,
    WELCOME_BYTES = 4 + 2 + 1 + NEGOTIATION_RANDOM_BYTES + 8 + 8,
    MAX_FAREWELL_BYTES = 4 + 1 + THRONG_MAX_REFUSAL_BYTES,
};

struct hello {
    uint16_t lowest_version, highest_version;
    uint8_t ciphers; /* a set */
    uint8_t random[NEGOTIATION_RANDOM_BYTES];
};

struct welcome {
    uint16_t version; /* 0 refuses: there is no version or cipher in common */
    enum cipher_id cipher;
    uint8_t random[NEGOTIATION_RANDOM_BYTES];
    uint64_t connection_id;
    uint64_t world_id;
};

/* Why the appliance ends a connection whose link is not up. netcode's own disconnect cannot say. */
struct farewell {
    enum throng_disconnect_reason reason;
    char refusal[THRONG_MAX_REFUSAL_BYTES + 1];
};

/* Returns its size. */
size_t farewell_write(const struct farewell *farewell, uint8_t out[MAX_FAREWELL_BYTES]);
bool farewell_read(const uint8_t *data, size_t size, struct farewell *farewell);

void hello_write(const struct hello *hello, uint8_t out[HELLO_BYTES]);

/* A later version's HELLO may be longer; the rest is passed over. */
bool hello_read(const uint8_t *data, size_t size, struct hello *hello);

void welcome_write(const struct welcome *welcome, uint8_t out[WELCOME_BYTES]);
bool welcome_read(const uint8_t *data, size_t size, struct welcome *welcome);

/* The link's keys, from the token's keys and every byte of the two messages. */
struct key_pair negotiation_keys(const struct key_pair *token_keys, const uint8_t *hello,
                                 size_t hello_size, const uint8_t welcome[WELCOME_BYTES]);
