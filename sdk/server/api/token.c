/* Issuing tokens, for a backend. */
#include <sodium.h>
#include <throng/token.h>
#include <time.h>

#include "protocol/base/abi.h"
#include "protocol/base/error.h"
#include "protocol/netcode/token.h"

enum {
    USUAL_EXPIRE_S = 30,
    USUAL_TIMEOUT_S = 10,
};

static_assert(THRONG_TOKEN_MAX_ADDRESSES == TOKEN_MAX_ADDRESSES, "the public header repeats it");

static bool check_options(const struct throng_token_options *options, struct throng_error *error)
{
    if (!options->key)
        return FAIL(error, THRONG_INVALID, "a token needs the appliance's key");
    if (options->client_id == THRONG_NO_CLIENT)
        return FAIL(error, THRONG_INVALID, "client id 2^64 - 1 is reserved for no client");
    if (!options->addresses || !options->address_count ||
        options->address_count > TOKEN_MAX_ADDRESSES)
        return FAIL(error, THRONG_INVALID, "a token needs 1 to %d addresses", TOKEN_MAX_ADDRESSES);
    if (options->timeout_s > INT32_MAX)
        return FAIL(error, THRONG_LIMIT, "timeout_s is at most %d", INT32_MAX);
    if (options->user_data_size > THRONG_USER_DATA_BYTES)
        return FAIL(error, THRONG_LIMIT, "a token holds at most %d bytes of user data, not %zu",
                    THRONG_USER_DATA_BYTES, options->user_data_size);
    return options->user_data || !options->user_data_size ||
           FAIL(error, THRONG_INVALID, "user_data is NULL, and its size is not 0");
}

static bool read_addresses(const struct throng_token_options *options, struct address *addresses,
                           struct throng_error *error)
{
    for (size_t i = 0; i < options->address_count; i++) {
        if (!address_parse(options->addresses[i] ?: "", &addresses[i], error))
            return FAIL_WITHIN(error, "address %zu", i + 1);
        if (address_is_wildcard(&addresses[i]) || !addresses[i].port)
            return FAIL(error, THRONG_INVALID,
                        "no client can send to %s: give the appliance's public address and port",
                        options->addresses[i]);
    }
    return true;
}

static void issue(const struct throng_token_options *options, const struct address *addresses,
                  uint8_t token[THRONG_TOKEN_BYTES])
{
    uint8_t user_data[THRONG_USER_DATA_BYTES] = {0};
    put_bytes(user_data, options->user_data, options->user_data_size);
    struct realm realm = {.protocol_id = options->protocol_id};
    memcpy(realm.key, options->key, KEY_BYTES);
    uint64_t now_unix_s = (uint64_t)time(NULL);
    struct token_order order = {
        .client_id = options->client_id,
        .create_unix_s = now_unix_s,
        .expire_unix_s = now_unix_s + (options->expire_s ?: USUAL_EXPIRE_S),
        .timeout_s = (int32_t)(options->timeout_s ?: USUAL_TIMEOUT_S),
        .addresses = addresses,
        .address_count = (uint32_t)options->address_count,
        .user_data = user_data,
    };
    struct random random = random_from_system();
    token_issue(&realm, &order, &random, token);
    sodium_memzero(&realm, sizeof realm);
    sodium_memzero(&random, sizeof random);
}

enum throng_status throng_token_create_sized(const struct throng_token_options *options,
                                             size_t options_size, uint8_t token[THRONG_TOKEN_BYTES],
                                             struct throng_error *error)
{
    if (!options || !token)
        return error_missing(error, "options, and room for the token");
    struct throng_error spare;
    struct throng_token_options ours;
    struct address addresses[TOKEN_MAX_ADDRESSES];
    error = error ?: &spare;
    if (!abi_read_options(&ours, (struct throng_abi){THRONG_SPEC_VERSION, sizeof ours, 0}, options,
                          (struct throng_abi){THRONG_SPEC_VERSION, (uint32_t)options_size, 0},
                          error) ||
        !check_options(&ours, error) || !read_addresses(&ours, addresses, error) ||
        !random_start(error))
        return error->status;
    issue(&ours, addresses, token);
    return THRONG_OK;
}
