/* The tokens that have made a connection, each until it expires. All zero is empty. */
#pragma once

#include "protocol/base/bytes.h"
#include "protocol/base/map.h"
#include "protocol/netcode/token.h"

enum {
    MAX_SPENT_TOKENS = 1 << 22
};

struct spent_token {
    uint64_t key;
    uint64_t expire_unix_s;
};

/* The MAC of a token that opened is a keyed hash already: only the realm could choose it. */
static inline uint64_t spent_token_key(const uint8_t mac[MAC_BYTES])
{
    return load_uint(mac, sizeof(uint64_t));
}

struct spent_tokens {
    struct spent_token *items;
    uint32_t count, capacity;
    uint32_t cursor;
    struct map by_key; /* whether it was refunded */
};

/* False if it is spent already or expired, or if the table is full: that never evicts. */
bool spent_tokens_add(struct spent_tokens *tokens, struct spent_token token, uint64_t now_unix_s);

/* It made no connection after all, and is good again. */
void spent_tokens_refund(struct spent_tokens *tokens, uint64_t key);

/* Looks at the next few, and forgets those that have expired. */
void spent_tokens_sweep(struct spent_tokens *tokens, uint64_t now_unix_s);

void spent_tokens_destroy(struct spent_tokens *tokens);
