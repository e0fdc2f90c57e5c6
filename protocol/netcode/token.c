#include "protocol/netcode/token.h"

#include <sodium.h>

#include "protocol/base/error.h"

enum {
    SECRET_BYTES = TOKEN_SEALED_BYTES - MAC_BYTES,
    BINDING_BYTES = NETCODE_VERSION_BYTES + 8 + 8,
    CHALLENGE_SEALED_BYTES = CHALLENGE_BYTES - 8,
    CHALLENGE_PLAIN_BYTES = CHALLENGE_SEALED_BYTES - MAC_BYTES,
};

bool read_netcode_version(struct reader *in)
{
    const uint8_t *version = read_span(in, NETCODE_VERSION_BYTES);
    return version && memcmp(version, NETCODE_VERSION, NETCODE_VERSION_BYTES) == 0;
}

/* Terms --------------------------------------------------------------------------------------- */

/* An IPv6 address travels as eight little-endian groups, so each pair of bytes is swapped. */
static uint8_t *put_address(uint8_t *at, const struct address *address)
{
    bool ipv6 = address->family == ADDRESS_IPV6;
    at = put_u8(at, (uint8_t)address->family);
    for (size_t i = 0; i < (ipv6 ? 16 : 4); i++)
        at = put_u8(at, address->ip[i ^ ipv6]);
    return put_u16(at, address->port);
}

static bool read_address(struct reader *in, struct address *address)
{
    address->family = read_u8(in);
    bool ipv6 = address->family == ADDRESS_IPV6;
    for (size_t i = 0; i < (ipv6 ? 16 : 4); i++)
        address->ip[i ^ ipv6] = read_u8(in);
    address->port = read_u16(in);
    return ipv6 || address->family == ADDRESS_IPV4;
}

static uint8_t *put_terms(uint8_t *at, const struct token_terms *terms)
{
    at = put_u32(put_u32(at, (uint32_t)terms->timeout_s), terms->address_count);
    for (uint32_t i = 0; i < terms->address_count; i++)
        at = put_address(at, &terms->addresses[i]);
    return put_bytes(at, &terms->keys, sizeof terms->keys);
}

static bool read_terms(struct reader *in, struct token_terms *terms, struct throng_error *error)
{
    *terms = (struct token_terms){.timeout_s = (int32_t)read_u32(in)};
    terms->address_count = read_u32(in);
    if (terms->address_count < 1 || terms->address_count > TOKEN_MAX_ADDRESSES)
        return FAIL(error, THRONG_INVALID, "a connect token has 1 to %d addresses, not %u",
                    TOKEN_MAX_ADDRESSES, terms->address_count);
    for (uint32_t i = 0; i < terms->address_count; i++)
        if (!read_address(in, &terms->addresses[i]))
            return FAIL(error, THRONG_INVALID,
                        "address %u of the connect token is neither IPv4 nor IPv6", i + 1);
    read_bytes(in, &terms->keys, sizeof terms->keys);
    return true;
}

/* The sealed part ----------------------------------------------------------------------------- */

static void put_binding(uint8_t binding[BINDING_BYTES], const struct token *token)
{
    uint8_t *at = put_bytes(binding, NETCODE_VERSION, NETCODE_VERSION_BYTES);
    put_u64(put_u64(at, token->protocol_id), token->expire_unix_s);
}

void token_seal(struct token *token, const struct token_secret *secret,
                const uint8_t key[KEY_BYTES])
{
    uint8_t binding[BINDING_BYTES];
    put_binding(binding, token);
    memset(token->sealed, 0, sizeof token->sealed);
    uint8_t *at = put_terms(put_u64(token->sealed, secret->client_id), &secret->terms);
    put_bytes(at, secret->user_data, sizeof secret->user_data);
    crypto_aead_xchacha20poly1305_ietf_encrypt(token->sealed, NULL, token->sealed, SECRET_BYTES,
                                               binding, sizeof binding, NULL, token->nonce, key);
}

enum token_verdict token_open(const struct token *token, const uint8_t key[KEY_BYTES],
                              struct token_secret *secret)
{
    uint8_t binding[BINDING_BYTES], plain[SECRET_BYTES];
    put_binding(binding, token);
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL, token->sealed,
                                                   sizeof token->sealed, binding, sizeof binding,
                                                   token->nonce, key) != 0)
        return TOKEN_FORGED;

    struct reader in = reader_of(plain, sizeof plain);
    secret->client_id = read_u64(&in);
    if (!read_terms(&in, &secret->terms, NULL))
        return TOKEN_MALFORMED;
    read_bytes(&in, secret->user_data, sizeof secret->user_data);
    return TOKEN_GOOD;
}

/* The whole token ----------------------------------------------------------------------------- */

void token_write(const struct token *token, uint8_t out[THRONG_TOKEN_BYTES])
{
    memset(out, 0, THRONG_TOKEN_BYTES);
    uint8_t *at = put_bytes(out, NETCODE_VERSION, NETCODE_VERSION_BYTES);
    at = put_u64(at, token->protocol_id);
    at = put_u64(put_u64(at, token->create_unix_s), token->expire_unix_s);
    at = put_bytes(at, token->nonce, sizeof token->nonce);
    at = put_bytes(at, token->sealed, sizeof token->sealed);
    put_terms(at, &token->terms);
}

bool token_read(const uint8_t *data, size_t size, struct token *token, struct throng_error *error)
{
    if (size != THRONG_TOKEN_BYTES)
        return FAIL(error, THRONG_INVALID, "a connect token has %d bytes, not %zu",
                    THRONG_TOKEN_BYTES, size);
    struct reader in = reader_of(data, size);
    if (!read_netcode_version(&in))
        return FAIL(error, THRONG_INVALID, "a connect token begins with '%s', and this does not",
                    NETCODE_VERSION);
    token->protocol_id = read_u64(&in);
    token->create_unix_s = read_u64(&in);
    token->expire_unix_s = read_u64(&in);
    if (token->create_unix_s > token->expire_unix_s)
        return FAIL(error, THRONG_INVALID, "the connect token expires before it was created");
    read_bytes(&in, token->nonce, sizeof token->nonce);
    read_bytes(&in, token->sealed, sizeof token->sealed);
    return read_terms(&in, &token->terms, error);
}

void token_issue(const struct realm *realm, const struct token_order *order, struct random *random,
                 uint8_t out[THRONG_TOKEN_BYTES])
{
    assert(order->address_count >= 1 && order->address_count <= TOKEN_MAX_ADDRESSES);
    struct token token = {
        .protocol_id = realm->protocol_id,
        .create_unix_s = order->create_unix_s,
        .expire_unix_s = order->expire_unix_s,
        .terms = {.timeout_s = order->timeout_s, .address_count = order->address_count},
    };
    memcpy(token.terms.addresses, order->addresses, order->address_count * sizeof(struct address));
    random_fill(random, token.nonce, sizeof token.nonce);
    random_fill(random, &token.terms.keys, sizeof token.terms.keys);

    struct token_secret secret = {.client_id = order->client_id, .terms = token.terms};
    if (order->user_data)
        memcpy(secret.user_data, order->user_data, sizeof secret.user_data);
    token_seal(&token, &secret, realm->key);
    token_write(&token, out);
}

/* Challenges ---------------------------------------------------------------------------------- */

void challenge_seal(const struct challenge *challenge, const uint8_t key[KEY_BYTES],
                    uint8_t body[CHALLENGE_BYTES])
{
    uint8_t nonce[NONCE_BYTES], plain[CHALLENGE_PLAIN_BYTES] = {0};
    put_nonce(nonce, challenge->sequence);
    put_bytes(put_u64(plain, challenge->client_id), challenge->user_data, THRONG_USER_DATA_BYTES);
    crypto_aead_chacha20poly1305_ietf_encrypt(put_u64(body, challenge->sequence), NULL, plain,
                                              sizeof plain, NULL, 0, NULL, nonce, key);
}

bool challenge_open(const uint8_t body[CHALLENGE_BYTES], const uint8_t key[KEY_BYTES],
                    struct challenge *challenge)
{
    uint8_t nonce[NONCE_BYTES], plain[CHALLENGE_PLAIN_BYTES];
    uint64_t sequence = load_uint(body, 8);
    put_nonce(nonce, sequence);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, body + 8,
                                                  CHALLENGE_SEALED_BYTES, NULL, 0, nonce, key) != 0)
        return false;
    challenge->sequence = sequence;
    challenge->client_id = load_uint(plain, 8);
    memcpy(challenge->user_data, plain + 8, THRONG_USER_DATA_BYTES);
    return true;
}
