/* An AEAD, as the link uses it. A shard passes in a faster one than those here. */
#pragma once

#include "protocol/netcode/token.h"

/* The numbers travel in the negotiation. A set of ciphers has bit `id` for each. */
enum cipher_id {
    CIPHER_CHACHA20_POLY1305,
    CIPHER_AES_256_GCM,
    CIPHER_COUNT,
};

enum {
    CIPHER_NONCE_BYTES = NONCE_BYTES,
    CIPHER_HEADER_BYTES = 12,
    CIPHER_KEY_ALIGN = 64,
    CIPHER_KEY_MAX_BYTES = 1024,
    CIPHER_PORTABLE_KEY_BYTES = 512, /* enough for any cipher_portable() */
};

/*
 * A `packet` is a header of CIPHER_HEADER_BYTES, which is authenticated, then `size` bytes, which
 * are encrypted in place, then the tag. A `key` is `key_size` bytes aligned to CIPHER_KEY_ALIGN.
 */
struct cipher {
    enum cipher_id id;
    size_t key_size;
    void (*expand)(const struct cipher *cipher, void *key, const uint8_t raw[KEY_BYTES]);
    void (*seal)(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                 uint8_t *packet, size_t size);
    bool (*open)(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                 uint8_t *packet, size_t size);
};

/* libsodium's. NULL for AES-GCM on a CPU without the instructions. */
const struct cipher *cipher_portable(enum cipher_id id);

/* The set of those that this CPU has. */
unsigned cipher_portable_set(void);
