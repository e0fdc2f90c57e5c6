/* What the reference netcode library wrote: we read it, and from the same inputs write the same. */
#include <sodium.h>
#include <stdio.h>

#include "protocol/netcode/packet.h"
#include "tests/criterion.h"

struct vector {
    char name[32];
    uint8_t data[THRONG_TOKEN_BYTES];
    size_t size;
    bool used;
};

static struct vector vectors[16];
static size_t vector_count;

static bool load_vectors(void)
{
    FILE *file = fopen(SOURCE_ROOT "/../shared/netcode-vectors.txt", "r");
    if (!file)
        return false;
    char line[2 * THRONG_TOKEN_BYTES + 64];
    while (fgets(line, sizeof line, file)) {
        const char *hex = strchr(line, ' ');
        if (line[0] == '#' || !hex)
            continue;
        cr_assert_lt(vector_count, COUNT_OF(vectors));
        struct vector *vector = &vectors[vector_count++];
        snprintf(vector->name, sizeof vector->name, "%.*s", (int)(hex - line), line);
        cr_assert_eq(sodium_hex2bin(vector->data, sizeof vector->data, hex, strlen(hex), " \n",
                                    &vector->size, NULL),
                     0);
    }
    fclose(file);
    return true;
}

static const struct vector *vector_named(const char *name)
{
    size_t i = 0;
    while (i + 1 < vector_count && strcmp(vectors[i].name, name) != 0)
        i++;
    cr_assert_str_eq(vectors[i].name, name);
    vectors[i].used = true;
    return &vectors[i];
}

static uint64_t number_named(const char *name)
{
    return __builtin_bswap64(load_uint(vector_named(name)->data, 8));
}

static void expect_bytes(const char *name, const uint8_t *data, size_t size)
{
    const struct vector *vector = vector_named(name);
    cr_assert_eq(size, vector->size, "%s", name);
    cr_assert_arr_eq(data, vector->data, size, "%s", name);
}

static struct token check_token(const struct realm *realm)
{
    struct token token;
    const struct vector *vector = vector_named("connect_token");
    cr_assert(token_read(vector->data, vector->size, &token, NULL));
    char text[ADDRESS_TEXT_BYTES];
    cr_assert_eq(token.protocol_id, realm->protocol_id);
    cr_assert_eq(token.expire_unix_s - token.create_unix_s, 30);
    cr_assert_eq(token.terms.timeout_s, 15);
    cr_assert_eq(token.terms.address_count, 2);
    cr_assert_str_eq(address_format(&token.terms.addresses[0], text), "127.0.0.1:40000");
    cr_assert_str_eq(address_format(&token.terms.addresses[1], text), "[::1]:40000");

    struct token_secret secret = {.client_id = number_named("client_id"), .terms = token.terms};
    memcpy(secret.user_data, vector_named("user_data")->data, THRONG_USER_DATA_BYTES);
    uint8_t out[THRONG_TOKEN_BYTES];
    memset(token.sealed, 0xff, sizeof token.sealed);
    token_seal(&token, &secret, realm->key);
    token_write(&token, out);
    expect_bytes("connect_token", out, sizeof out);
    return token;
}

static void check_request(const struct realm *realm, const struct token *token)
{
    struct request request;
    const struct vector *vector = vector_named("client.request");
    cr_assert_eq(
        netcode_request_open(vector->data, vector->size, realm, token->create_unix_s, &request),
        REQUEST_GOOD);
    cr_assert_eq(request.secret.client_id, number_named("client_id"));
    cr_assert_arr_eq(&request.secret.terms, &token->terms, sizeof token->terms);
    expect_bytes("user_data", request.secret.user_data, THRONG_USER_DATA_BYTES);

    uint8_t out[NETCODE_REQUEST_BYTES];
    netcode_request_write(token, out);
    expect_bytes("client.request", out, sizeof out);
}

/* Returns the body. */
static struct vector check_packet(const struct token *token, const char *name,
                                  enum netcode_type type, uint64_t sequence)
{
    const struct key_pair *keys = &token->terms.keys;
    const uint8_t *key = name[0] == 'c' ? keys->to_server : keys->to_client;
    struct vector copy = *vector_named(name);
    struct netcode_packet packet;
    cr_assert(netcode_peek(copy.data, copy.size, &packet), "%s", name);
    cr_assert(netcode_open(copy.data, &packet, token->protocol_id, key), "%s", name);
    cr_assert_eq(packet.type, type, "%s", name);
    cr_assert_eq(packet.sequence, sequence, "%s", name);

    uint8_t out[THRONG_MAX_DATAGRAM_BYTES];
    expect_bytes(name, out, netcode_seal(&packet, token->protocol_id, key, out));
    struct vector body = {.size = packet.body_size};
    memcpy(body.data, packet.body, packet.body_size);
    return body;
}

static void expect_body(struct vector body, const void *data, size_t size)
{
    cr_assert_eq(body.size, size);
    cr_assert_arr_eq(body.data, data, size);
}

Test(vectors, every_line_is_read_and_written_alike)
{
    cr_assert_geq(sodium_init(), 0);
    if (!load_vectors())
        cr_skip_test("the reference library's vectors are not beside this source tree");
    struct realm realm = {.protocol_id = number_named("protocol_id")};
    memcpy(realm.key, vector_named("private_key")->data, KEY_BYTES);
    struct token token = check_token(&realm);
    check_request(&realm, &token);

    struct vector challenge =
        check_packet(&token, "server.challenge", NETCODE_CHALLENGE, bit_at(63));
    expect_body(check_packet(&token, "client.response", NETCODE_RESPONSE, 1), challenge.data,
                CHALLENGE_BYTES);
    expect_body(check_packet(&token, "server.keep_alive", NETCODE_KEEP_ALIVE, 0),
                (uint32_t[]){0, 16}, 8);
    expect_body(check_packet(&token, "client.keep_alive", NETCODE_KEEP_ALIVE, 2),
                (uint32_t[]){0, 0}, 8);
    expect_body(check_packet(&token, "client.payload", NETCODE_PAYLOAD, 10), "from client", 11);
    expect_body(check_packet(&token, "server.payload", NETCODE_PAYLOAD, 9), "from server", 11);
    expect_body(check_packet(&token, "client.disconnect", NETCODE_DISCONNECT, 12), "", 0);

    for (size_t i = 0; i < vector_count; i++)
        cr_assert(vectors[i].used, "nothing checks %s", vectors[i].name);
}
