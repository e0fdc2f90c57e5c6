/* A light client: it shakes hands, decrypts and acks like any other, but keeps no replicas. */
#pragma once

#include "bench/swarm/standing.h"
#include "dataplane/connection/fast_cipher.h"
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"

struct light {
    struct standing standing;
    struct link link;      /* it has a cipher once the dialer has agreed */
    struct dialer *dialer; /* until the first link packet */
    uint64_t heard_us;
    _Alignas(CIPHER_KEY_ALIGN) uint8_t open_key[CIPHER_KEY_MAX_BYTES];
    _Alignas(CIPHER_KEY_ALIGN) uint8_t seal_key[CIPHER_KEY_MAX_BYTES];
};

/* `light` is all zero. */
void light_start(struct light *light, const uint8_t token[THRONG_TOKEN_BYTES],
                 const struct fast_ciphers *ciphers, struct random *random);
void light_free(struct light *light);

/* May overwrite `data`. False for a link packet that was late or not authentic. */
bool light_receive(struct light *light, const struct fast_ciphers *ciphers, uint8_t *data,
                   size_t size, uint64_t now_us);

/* Writes the handshake's datagram if one is due, or else an ack. Returns its size, or 0. */
size_t light_send(struct light *light, uint8_t out[MAX_DATAGRAM_BYTES], uint64_t now_us);

/* Writes a goodbye, if the appliance has a link to end. */
size_t light_leave(struct light *light, uint8_t out[MAX_DATAGRAM_BYTES]);

static inline void light_prefetch(const struct light *light, const uint8_t *key)
{
    __builtin_prefetch(light);
    for (size_t at = 0; at < CIPHER_KEY_MAX_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch(key + at);
}
