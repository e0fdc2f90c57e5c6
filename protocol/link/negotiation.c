#include "protocol/link/negotiation.h"

#include <sodium.h>

#include "protocol/base/text.h"

enum {
    HELLO_MAGIC = 0x48524854,    /* "THRH" */
    WELCOME_MAGIC = 0x57524854,  /* "THRW" */
    FAREWELL_MAGIC = 0x42524854, /* "THRB" */
    CONNECTION_ID_BITS = 56,     /* what a link packet has room for */
};

size_t farewell_write(const struct farewell *farewell, uint8_t out[MAX_FAREWELL_BYTES])
{
    uint8_t *at = put_u8(put_u32(out, FAREWELL_MAGIC), (uint8_t)farewell->reason);
    return (size_t)(put_bytes(at, farewell->refusal, strlen(farewell->refusal)) - out);
}

bool farewell_read(const uint8_t *data, size_t size, struct farewell *farewell)
{
    struct reader in = reader_of(data, size);
    uint32_t magic = read_u32(&in);
    *farewell = (struct farewell){.reason = read_u8(&in)};
    if (magic != FAREWELL_MAGIC || !farewell->reason || size > MAX_FAREWELL_BYTES ||
        !text_is_utf8((const char *)in.at, reader_left(&in)))
        return false;
    read_bytes(&in, farewell->refusal, reader_left(&in));
    return true;
}

void hello_write(const struct hello *hello, uint8_t out[HELLO_BYTES])
{
    uint8_t *at = put_u32(out, HELLO_MAGIC);
    at = put_u16(put_u16(at, hello->lowest_version), hello->highest_version);
    put_bytes(put_u8(at, hello->ciphers), hello->random, sizeof hello->random);
}

bool hello_read(const uint8_t *data, size_t size, struct hello *hello)
{
    struct reader in = reader_of(data, size);
    uint32_t magic = read_u32(&in);
    hello->lowest_version = read_u16(&in);
    hello->highest_version = read_u16(&in);
    hello->ciphers = read_u8(&in);
    read_bytes(&in, hello->random, sizeof hello->random);
    return magic == HELLO_MAGIC && !in.failed;
}

void welcome_write(const struct welcome *welcome, uint8_t out[WELCOME_BYTES])
{
    uint8_t *at = put_u16(put_u32(out, WELCOME_MAGIC), welcome->version);
    at = put_bytes(put_u8(at, (uint8_t)welcome->cipher), welcome->random, sizeof welcome->random);
    put_u64(put_u64(at, welcome->connection_id), welcome->world_id);
}

bool welcome_read(const uint8_t *data, size_t size, struct welcome *welcome)
{
    struct reader in = reader_of(data, size);
    uint32_t magic = read_u32(&in);
    welcome->version = read_u16(&in);
    welcome->cipher = read_u8(&in);
    read_bytes(&in, welcome->random, sizeof welcome->random);
    welcome->connection_id = read_u64(&in);
    welcome->world_id = read_u64(&in);
    bool usable =
        welcome->cipher < CIPHER_COUNT && welcome->connection_id < bit_at(CONNECTION_ID_BITS);
    return magic == WELCOME_MAGIC && reader_finished(&in) && (welcome->version == 0 || usable);
}

/* The labels have one length, as has a WELCOME, so different inputs never run together alike. */
static void derive(uint8_t key[KEY_BYTES], const char *label, const uint8_t *hello,
                   size_t hello_size, const uint8_t welcome[WELCOME_BYTES])
{
    crypto_generichash_blake2b_state state;
    crypto_generichash_blake2b_init(&state, key, KEY_BYTES, KEY_BYTES);
    crypto_generichash_blake2b_update(&state, (const uint8_t *)label, strlen(label));
    crypto_generichash_blake2b_update(&state, hello, hello_size);
    crypto_generichash_blake2b_update(&state, welcome, WELCOME_BYTES);
    crypto_generichash_blake2b_final(&state, key, KEY_BYTES);
}

struct key_pair negotiation_keys(const struct key_pair *token_keys, const uint8_t *hello,
                                 size_t hello_size, const uint8_t welcome[WELCOME_BYTES])
{
    struct key_pair keys = *token_keys;
    derive(keys.to_server, "throng link to server", hello, hello_size, welcome);
    derive(keys.to_client, "throng link to client", hello, hello_size, welcome);
    return keys;
}
