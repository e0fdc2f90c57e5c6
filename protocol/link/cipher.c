#include "protocol/link/cipher.h"

#include <sodium.h>

static_assert(sizeof(crypto_aead_aes256gcm_state) <= CIPHER_PORTABLE_KEY_BYTES, "it holds any key");

static void chacha_expand(const struct cipher *cipher, void *key, const uint8_t raw[KEY_BYTES])
{
    memcpy(key, raw, cipher->key_size);
}

static void chacha_seal(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                        uint8_t *packet, size_t size)
{
    (void)cipher;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    crypto_aead_chacha20poly1305_ietf_encrypt(text, NULL, text, size, packet, CIPHER_HEADER_BYTES,
                                              NULL, nonce, key);
}

static bool chacha_open(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                        uint8_t *packet, size_t size)
{
    (void)cipher;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    return crypto_aead_chacha20poly1305_ietf_decrypt(text, NULL, NULL, text, size + MAC_BYTES,
                                                     packet, CIPHER_HEADER_BYTES, nonce, key) == 0;
}

static void aes_expand(const struct cipher *cipher, void *key, const uint8_t raw[KEY_BYTES])
{
    (void)cipher;
    crypto_aead_aes256gcm_beforenm(key, raw);
}

static void aes_seal(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                     uint8_t *packet, size_t size)
{
    (void)cipher;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    crypto_aead_aes256gcm_encrypt_afternm(text, NULL, text, size, packet, CIPHER_HEADER_BYTES, NULL,
                                          nonce, key);
}

static bool aes_open(const struct cipher *cipher, const void *key, const uint8_t *nonce,
                     uint8_t *packet, size_t size)
{
    (void)cipher;
    uint8_t *text = packet + CIPHER_HEADER_BYTES;
    return crypto_aead_aes256gcm_decrypt_afternm(text, NULL, NULL, text, size + MAC_BYTES, packet,
                                                 CIPHER_HEADER_BYTES, nonce, key) == 0;
}

static const struct cipher ciphers[CIPHER_COUNT] = {
    {CIPHER_CHACHA20_POLY1305, KEY_BYTES, chacha_expand, chacha_seal, chacha_open},
    {CIPHER_AES_256_GCM, sizeof(crypto_aead_aes256gcm_state), aes_expand, aes_seal, aes_open},
};

unsigned cipher_portable_set(void)
{
    /* libsodium looks at the CPU when it starts. */
    bool aes = sodium_init() >= 0 && crypto_aead_aes256gcm_is_available();
    return 1U << CIPHER_CHACHA20_POLY1305 | (aes ? 1U << CIPHER_AES_256_GCM : 0);
}

const struct cipher *cipher_portable(enum cipher_id id)
{
    assert(id < CIPHER_COUNT);
    return cipher_portable_set() & bit_at(id) ? &ciphers[id] : NULL;
}
