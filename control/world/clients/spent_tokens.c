#include "control/world/clients/spent_tokens.h"

#include <stdlib.h>

#include "control/world/heap.h"

enum {
    SWEPT_AT_ONCE = 128
};

bool spent_tokens_add(struct spent_tokens *tokens, struct spent_token token, uint64_t now_unix_s)
{
    uint32_t was_refunded = map_get(&tokens->by_key, token.key);
    if (token.expire_unix_s <= now_unix_s || tokens->count == MAX_SPENT_TOKENS || !was_refunded)
        return false;
    if (was_refunded == MAP_NONE) {
        MUST_GROW(tokens->items, tokens->capacity, tokens->count + 1);
        tokens->items[tokens->count++] = token;
    }
    must(map_put(&tokens->by_key, token.key, false));
    return true;
}

void spent_tokens_refund(struct spent_tokens *tokens, uint64_t key)
{
    if (map_get(&tokens->by_key, key) != MAP_NONE)
        must(map_put(&tokens->by_key, key, true));
}

void spent_tokens_sweep(struct spent_tokens *tokens, uint64_t now_unix_s)
{
    for (uint64_t left = min_u64(SWEPT_AT_ONCE, tokens->count); left; left--) {
        if (++tokens->cursor >= tokens->count)
            tokens->cursor = 0;
        struct spent_token *token = &tokens->items[tokens->cursor];
        if (token->expire_unix_s > now_unix_s)
            continue;
        map_remove(&tokens->by_key, token->key);
        *token = tokens->items[--tokens->count];
    }
}

void spent_tokens_destroy(struct spent_tokens *tokens)
{
    free(tokens->items);
    map_free(&tokens->by_key);
}
