#include "protocol/netcode/packet.h"

#include <sodium.h>

enum {
    TYPE_BITS = 4, /* the rest of the first byte is the size of the sequence */
    FIRST_SEQUENCE_BITS = 62,
    BINDING_BYTES = NETCODE_VERSION_BYTES + 8 + 1,
};

static const struct {
    uint16_t least, most;
} body_sizes[] = {
    [NETCODE_DENIED] = {0, 0},
    [NETCODE_CHALLENGE] = {CHALLENGE_BYTES, CHALLENGE_BYTES},
    [NETCODE_RESPONSE] = {CHALLENGE_BYTES, CHALLENGE_BYTES},
    [NETCODE_KEEP_ALIVE] = {NETCODE_KEEP_ALIVE_BYTES, NETCODE_KEEP_ALIVE_BYTES},
    [NETCODE_PAYLOAD] = {1, 1200},
    [NETCODE_DISCONNECT] = {0, 0},
};

/* Requests ------------------------------------------------------------------------------------ */

void netcode_request_write(const struct token *token, uint8_t out[NETCODE_REQUEST_BYTES])
{
    uint8_t *at = put_bytes(put_u8(out, NETCODE_REQUEST), NETCODE_VERSION, NETCODE_VERSION_BYTES);
    at = put_u64(put_u64(at, token->protocol_id), token->expire_unix_s);
    at = put_bytes(at, token->nonce, sizeof token->nonce);
    put_bytes(at, token->sealed, sizeof token->sealed);
}

/* The checks are in the standard's order, which is also cheapest first. */
enum request_verdict netcode_request_open(const uint8_t *data, size_t size,
                                          const struct realm *realm, uint64_t now_unix_s,
                                          struct request *request)
{
    struct reader in = reader_of(data, size);
    if (size != NETCODE_REQUEST_BYTES || read_u8(&in) != NETCODE_REQUEST ||
        !read_netcode_version(&in))
        return REQUEST_MALFORMED;

    struct token token;
    token.protocol_id = read_u64(&in);
    if (token.protocol_id != realm->protocol_id)
        return REQUEST_OTHER_PROTOCOL;
    token.expire_unix_s = read_u64(&in);
    if (token.expire_unix_s <= now_unix_s)
        return REQUEST_EXPIRED;

    read_bytes(&in, token.nonce, sizeof token.nonce);
    read_bytes(&in, token.sealed, sizeof token.sealed);
    enum token_verdict verdict = token_open(&token, realm->key, &request->secret);
    if (verdict == TOKEN_FORGED && realm->has_second_key)
        verdict = token_open(&token, realm->second_key, &request->secret);
    if (verdict != TOKEN_GOOD)
        return verdict == TOKEN_FORGED ? REQUEST_FORGED : REQUEST_MALFORMED;
    request->expire_unix_s = token.expire_unix_s;
    memcpy(request->mac, netcode_request_mac(data), MAC_BYTES);
    return REQUEST_GOOD;
}

/* Encrypted packets --------------------------------------------------------------------------- */

uint64_t netcode_first_sequence(struct random *random)
{
    return random_u64(random) & low_bits(FIRST_SEQUENCE_BITS);
}

static void put_binding(uint8_t binding[BINDING_BYTES], uint64_t protocol_id, uint8_t prefix)
{
    uint8_t *at = put_bytes(binding, NETCODE_VERSION, NETCODE_VERSION_BYTES);
    put_u8(put_u64(at, protocol_id), prefix);
}

size_t netcode_seal(const struct netcode_packet *packet, uint64_t protocol_id,
                    const uint8_t key[KEY_BYTES], uint8_t *out)
{
    size_t sequence_bytes = (bit_length(packet->sequence | 1) + 7) / 8;
    uint8_t prefix = (uint8_t)(sequence_bytes << TYPE_BITS | packet->type);
    uint8_t *body = put_bytes(put_u8(out, prefix), &packet->sequence, sequence_bytes);
    uint8_t *end = put_bytes(body, packet->body, packet->body_size) + MAC_BYTES;

    uint8_t nonce[NONCE_BYTES], binding[BINDING_BYTES];
    put_nonce(nonce, packet->sequence);
    put_binding(binding, protocol_id, prefix);
    crypto_aead_chacha20poly1305_ietf_encrypt(body, NULL, body, packet->body_size, binding,
                                              sizeof binding, NULL, nonce, key);
    return (size_t)(end - out);
}

bool netcode_peek(const uint8_t *data, size_t size, struct netcode_packet *packet)
{
    struct reader in = reader_of(data, size);
    unsigned prefix = read_u8(&in), type = prefix & low_bits(TYPE_BITS);
    size_t sequence_bytes = prefix >> TYPE_BITS;
    if (type == NETCODE_REQUEST || type >= COUNT_OF(body_sizes) || sequence_bytes < 1 ||
        sequence_bytes > sizeof packet->sequence || reader_left(&in) < sequence_bytes + MAC_BYTES)
        return false;

    *packet = (struct netcode_packet){.type = type};
    read_bytes(&in, &packet->sequence, sequence_bytes);
    packet->body_size = reader_left(&in) - MAC_BYTES;
    return packet->body_size >= body_sizes[type].least &&
           packet->body_size <= body_sizes[type].most;
}

bool netcode_open(uint8_t *data, struct netcode_packet *packet, uint64_t protocol_id,
                  const uint8_t key[KEY_BYTES])
{
    uint8_t nonce[NONCE_BYTES], binding[BINDING_BYTES];
    put_nonce(nonce, packet->sequence);
    put_binding(binding, protocol_id, data[0]);
    uint8_t *body = data + 1 + (data[0] >> TYPE_BITS);
    packet->body = body;
    return crypto_aead_chacha20poly1305_ietf_decrypt(body, NULL, NULL, body,
                                                     packet->body_size + MAC_BYTES, binding,
                                                     sizeof binding, nonce, key) == 0;
}
