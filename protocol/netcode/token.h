/* Connect tokens and challenge tokens of the netcode 1.02 standard. */
#pragma once

#include "protocol/base/address.h"
#include "protocol/base/bytes.h"
#include "protocol/base/random.h"

#define NETCODE_VERSION "NETCODE 1.02" /* on the wire with its terminator */

enum {
    NETCODE_VERSION_BYTES = sizeof NETCODE_VERSION,
    NONCE_BYTES = 12,
    KEY_BYTES = 32,
    MAC_BYTES = 16,
    TOKEN_NONCE_BYTES = 24,
    TOKEN_SEALED_BYTES = 1024,
    TOKEN_MAX_ADDRESSES = 32,
    CHALLENGE_BYTES = 308, /* a challenge or response packet's body: a sequence and a token */
};

/* What a backend and its appliances share. */
struct realm {
    uint64_t protocol_id;
    uint8_t key[KEY_BYTES];
    bool has_second_key; /* which opens tokens too, while the key is being changed */
    uint8_t second_key[KEY_BYTES];
};

struct key_pair {
    uint8_t to_server[KEY_BYTES];
    uint8_t to_client[KEY_BYTES];
};

/* What both the public and the private part of a token hold. */
struct token_terms {
    int32_t timeout_s; /* zero or negative: none */
    uint32_t address_count;
    struct address addresses[TOKEN_MAX_ADDRESSES];
    struct key_pair keys;
};

/* A token as its client reads it. */
struct token {
    uint64_t protocol_id;
    uint64_t create_unix_s, expire_unix_s;
    uint8_t nonce[TOKEN_NONCE_BYTES];
    uint8_t sealed[TOKEN_SEALED_BYTES];
    struct token_terms terms;
};

/* The sealed part, which only the realm can read. */
struct token_secret {
    uint64_t client_id;
    struct token_terms terms;
    uint8_t user_data[THRONG_USER_DATA_BYTES];
};

struct token_order {
    uint64_t client_id;
    uint64_t create_unix_s, expire_unix_s;
    int32_t timeout_s;
    const struct address *addresses;
    uint32_t address_count;   /* 1 to TOKEN_MAX_ADDRESSES */
    const uint8_t *user_data; /* THRONG_USER_DATA_BYTES, or NULL for zeros */
};

void token_issue(const struct realm *realm, const struct token_order *order, struct random *random,
                 uint8_t out[THRONG_TOKEN_BYTES]);

void token_write(const struct token *token, uint8_t out[THRONG_TOKEN_BYTES]);
bool token_read(const uint8_t *data, size_t size, struct token *token, struct throng_error *error);

/* Fills in `token->sealed`, bound to the token's protocol id, expiry and nonce. */
void token_seal(struct token *token, const struct token_secret *secret,
                const uint8_t key[KEY_BYTES]);

enum token_verdict {
    TOKEN_GOOD,
    TOKEN_FORGED,
    TOKEN_MALFORMED, /* authentic, but its addresses break the standard */
};

/* Reads only `sealed` and the three fields that it is bound to. */
enum token_verdict token_open(const struct token *token, const uint8_t key[KEY_BYTES],
                              struct token_secret *secret);

/* The nonce of a challenge, a netcode packet or a link packet. */
static inline void put_nonce(uint8_t nonce[NONCE_BYTES], uint64_t sequence)
{
    put_u64(put_u32(nonce, 0), sequence);
}

/* Takes NETCODE_VERSION off `in`, if that is what comes next. */
bool read_netcode_version(struct reader *in);

struct challenge {
    uint64_t sequence; /* the nonce: one key must never see it with other contents */
    uint64_t client_id;
    uint8_t user_data[THRONG_USER_DATA_BYTES];
};

void challenge_seal(const struct challenge *challenge, const uint8_t key[KEY_BYTES],
                    uint8_t body[CHALLENGE_BYTES]);
bool challenge_open(const uint8_t body[CHALLENGE_BYTES], const uint8_t key[KEY_BYTES],
                    struct challenge *challenge);
