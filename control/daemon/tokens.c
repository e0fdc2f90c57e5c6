#include "control/daemon/tokens.h"

#include "control/admin/json.h"

json_t *tokens_show_addresses(const struct address *addresses, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        char text[ADDRESS_TEXT_BYTES];
        json_array_append_new(list, json_string(address_format(&addresses[i], text)));
    }
    return list;
}

json_t *tokens_create(const struct request *request, const struct realm *realm,
                      const struct address_list *addresses, uint64_t now_unix_s,
                      struct random *random)
{
    struct token_order order = {
        .client_id = request->client_id,
        .create_unix_s = now_unix_s,
        .expire_unix_s = now_unix_s + request->expire_s,
        .timeout_s = (int32_t)request->timeout_s,
        .addresses = addresses->items,
        .address_count = addresses->count,
    };
    uint8_t token[THRONG_TOKEN_BYTES];
    token_issue(realm, &order, random, token);
    return json_pack("{so so so so so}", "client_id", exact_uint(order.client_id), "addresses",
                     tokens_show_addresses(addresses->items, addresses->count), "expire_unix_s",
                     exact_uint(order.expire_unix_s), "timeout_s", exact_int(order.timeout_s),
                     "token", hex_of_bytes(token, sizeof token));
}
