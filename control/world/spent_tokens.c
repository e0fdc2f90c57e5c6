#include "control/world/spent_tokens.h"

#include <stdlib.h>

#include "control/world/heap.h"

enum {
    SWEPT_AT_ONCE = 128
};

struct spent_token {
    uint64_t key;
    uint64_t expire_unix_s;
};

bool spent_tokens_add(struct spent_tokens *tokens, const uint8_t mac[MAC_BYTES],
                      uint64_t expire_unix_s, uint64_t now_unix_s)
{
    /* The MAC of a token that opened is a keyed hash already: only the realm could choose it. */
    uint64_t key = load_uint(mac, sizeof key);
    if (expire_unix_s <= now_unix_s || tokens->count == MAX_SPENT_TOKENS ||
        map_get(&tokens->by_mac, key) != MAP_NONE)
        return false;
    MUST_GROW(tokens->items, tokens->capacity, tokens->count + 1);
    tokens->items[tokens->count++] = (struct spent_token){key, expire_unix_s};
    must(map_put(&tokens->by_mac, key, 0));
    return true;
}

void spent_tokens_sweep(struct spent_tokens *tokens, uint64_t now_unix_s)
{
    for (uint64_t left = min_u64(SWEPT_AT_ONCE, tokens->count); left; left--) {
        if (++tokens->cursor >= tokens->count)
            tokens->cursor = 0;
        struct spent_token *token = &tokens->items[tokens->cursor];
        if (token->expire_unix_s > now_unix_s)
            continue;
        map_remove(&tokens->by_mac, token->key);
        *token = tokens->items[--tokens->count];
    }
}

void spent_tokens_destroy(struct spent_tokens *tokens)
{
    free(tokens->items);
    map_free(&tokens->by_mac);
}
