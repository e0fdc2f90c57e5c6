/* The tokens that have made a connection, each until it expires. All zero is empty. */
#pragma once

#include "protocol/base/map.h"
#include "protocol/netcode/token.h"

enum {
    MAX_SPENT_TOKENS = 1 << 22
};

struct spent_tokens {
    struct spent_token *items;
    uint32_t count, capacity;
    uint32_t cursor;
    struct map by_mac;
};

/* False if it is spent already or expired, or if the table is full: that never evicts. */
bool spent_tokens_add(struct spent_tokens *tokens, const uint8_t mac[MAC_BYTES],
                      uint64_t expire_unix_s, uint64_t now_unix_s);

/* Looks at the next few, and forgets those that have expired. */
void spent_tokens_sweep(struct spent_tokens *tokens, uint64_t now_unix_s);

void spent_tokens_destroy(struct spent_tokens *tokens);
