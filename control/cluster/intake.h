/*
 * Which tokens an appliance takes, as it tells the others, and how an edge may differ in that from
 * its origin. Nothing here is a secret: each token shows its protocol id.
 */
#pragma once

#include <endian.h>
#include <sodium.h>

#include "protocol/netcode/token.h"

enum {
    MISMATCH_TEXT_BYTES = 256,
    MOST_CLOCK_LEAD_S = 10, /* a third of a token's usual life */
};

struct intake {
    uint64_t protocol_id;
    uint64_t first_key, last_key; /* fingerprints: the same, but during a rotation */
    /* Of its wall clock over the origin's. Time on the bus can only make it seem less. */
    uint64_t clock_lead_s;
};

/* From the least to the worst. */
enum mismatch {
    MISMATCH_NONE,
    /* Clients may still get in: with the old key, a long-lived token, or from that machine. */
    MISMATCH_NEW_KEY,
    MISMATCH_CLOCK,
    MISMATCH_LOOPBACK,
    /* It ignores each token that the origin would take. */
    MISMATCH_KEYS,
    MISMATCH_PROTOCOL_ID,
};

static inline bool mismatch_shuts_out(enum mismatch mismatch)
{
    return mismatch >= MISMATCH_KEYS;
}

/* A one-way hash that tells keys apart. In hexadecimal it is what `throngctl key list` shows. */
static inline uint64_t intake_fingerprint(const uint8_t key[KEY_BYTES])
{
    static const uint8_t label[] = "throng key fingerprint";
    uint64_t hash[crypto_generichash_BYTES_MIN / sizeof(uint64_t)];
    crypto_generichash((uint8_t *)hash, sizeof hash, label, sizeof label - 1, key, KEY_BYTES);
    return be64toh(hash[0]);
}

struct intake intake_of(const struct realm *realm);

struct peer_info;

/* The worst that there is. Unless `text` is NULL, it gets the cause and the cure of one. */
enum mismatch intake_compare(const struct peer_info *edge, const struct peer_info *origin,
                             char text[MISMATCH_TEXT_BYTES]);

/* Whether a token that `maker` seals now, to last for so long, is of use at `peer`. */
bool intake_takes_token(const struct peer_info *peer, const struct peer_info *maker,
                        uint64_t life_s);
