/* The commands about tokens. A token holds a connection's keys, so it goes only into a file. */
#include "control/daemon/tokens.h"

#include <sodium.h>
#include <sys/stat.h>
#include <time.h>

#include "control/admin/json.h"
#include "control/cli/run.h"
#include "control/cli/token_file.h"
#include "control/cli/upkeep/steps.h"
#include "control/daemon/keys.h"

static json_t *create_here(const struct request *request, struct throng_error *error)
{
    const struct upkeep_arguments *own = &request->upkeep;
    struct realm realm = {.protocol_id = own->protocol_id};
    struct random random = random_from_system();
    if (!keys_read(own->key_path, &realm, error))
        return NULL;
    json_t *result = tokens_create(request, &realm, &own->addresses, (uint64_t)time(NULL), &random);
    sodium_memzero(&realm, sizeof realm);
    return result;
}

/* Moves the token out of the result, so that it is never printed. */
static bool save_token(json_t *result, const char *path, struct throng_error *error)
{
    const char *hex = json_string_value(json_object_get(result, "token"));
    uint8_t token[THRONG_TOKEN_BYTES];
    size_t size = sizeof token;
    if (!hex || !hex_to_bytes(hex, token, &size) || size != sizeof token)
        return FAIL(error, THRONG_IO, "throngd's answer holds no token");
    json_object_del(result, "token");
    return token_file_write(path, token, error);
}

/* The two are made with the same flag, and a key may have no other copy. */
static bool check_not_a_key(const char *path, struct throng_error *error)
{
    struct stat file;
    struct realm realm = {0};
    bool is_key = stat(path, &file) == 0 && S_ISREG(file.st_mode) && keys_read(path, &realm, NULL);
    sodium_memzero(&realm, sizeof realm);
    return !is_key || FAIL(error, THRONG_CONFLICT, "%s is a key file, and is left as it is", path);
}

bool run_token_create(const struct request *request, struct throng_error *error)
{
    if (!check_not_a_key(request->token_path, error))
        return false;
    json_t *result =
        request->upkeep.key_path ? create_here(request, error) : run_in_daemon(request, error);
    if (result && save_token(result, request->token_path, error))
        return print_and_free(request, result);
    json_decref(result);
    return false;
}

static json_t *describe(const struct token *token)
{
    json_t *addresses = tokens_show_addresses(token->terms.addresses, token->terms.address_count);
    return json_pack("{so so so so sb so}", "protocol_id", exact_uint(token->protocol_id),
                     "addresses", addresses, "create_unix_s", exact_uint(token->create_unix_s),
                     "expire_unix_s", exact_uint(token->expire_unix_s), "expired",
                     token->expire_unix_s <= (uint64_t)time(NULL), "timeout_s",
                     exact_int(token->terms.timeout_s));
}

static bool describe_sealed(const struct token *token, const char *key_path, json_t *result,
                            struct throng_error *error)
{
    struct realm realm = {0};
    if (sodium_init() < 0)
        return FAIL(error, THRONG_IO, "libsodium cannot start");
    if (!keys_read(key_path, &realm, error))
        return false;
    struct token_secret secret;
    const uint8_t *key = realm.key;
    bool opens = token_open(token, key, &secret) == TOKEN_GOOD;
    if (!opens && realm.has_second_key) {
        key = realm.second_key;
        opens = token_open(token, key, &secret) == TOKEN_GOOD;
    }
    json_object_set_new(result, "opens", json_boolean(opens));
    if (opens) {
        char text[FINGERPRINT_BYTES];
        json_object_set_new(result, "fingerprint", json_string(key_fingerprint(key, text)));
        json_object_set_new(result, "client_id", exact_uint(secret.client_id));
    }
    sodium_memzero(&realm, sizeof realm);
    return true;
}

bool run_token_show(const struct request *request, struct throng_error *error)
{
    uint8_t bytes[THRONG_TOKEN_BYTES];
    struct token token;
    if (!token_file_read(request->token_path, bytes, error))
        return false;
    if (!token_read(bytes, sizeof bytes, &token, error))
        return FAIL_WITHIN(error, "%s", request->token_path);
    const char *key_path = request->upkeep.key_path;
    json_t *result = describe(&token);
    if (!key_path || describe_sealed(&token, key_path, result, error))
        return print_and_free(request, result);
    json_decref(result);
    return false;
}
