#include "dataplane/connection/fast_cipher.h"
#include "protocol/base/random.h"
#include "protocol/bounds.h"
#include "tests/criterion.h"

enum {
    PACKET_BYTES = CIPHER_HEADER_BYTES + MAX_DATAGRAM_BYTES + MAC_BYTES
};

struct keyed {
    const struct cipher *cipher;
    _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_KEY_MAX_BYTES];
};

static struct fast_ciphers *ciphers;
static struct keyed fast, portable;
static struct random dice;
static uint8_t nonce[CIPHER_NONCE_BYTES], plain[PACKET_BYTES];

static void set_up(void)
{
    dice = random_from_number(5);
    ciphers = fast_ciphers_create();
}

static void tear_down(void)
{
    fast_ciphers_destroy(ciphers);
}

static void draw_key_and_packet(void)
{
    const enum cipher_id id = CIPHER_AES_256_GCM;
    fast.cipher = fast_ciphers_get(ciphers, id);
    portable.cipher = cipher_portable(id);
    if (!portable.cipher)
        cr_skip_test("libsodium has no AES-GCM for this CPU");
    cr_assert(fast.cipher && fast.cipher->id == id);
    uint8_t raw[KEY_BYTES];
    random_fill(&dice, raw, sizeof raw);
    random_fill(&dice, nonce, sizeof nonce);
    random_fill(&dice, plain, sizeof plain);
    fast.cipher->expand(fast.cipher, fast.key, raw);
    portable.cipher->expand(portable.cipher, portable.key, raw);
}

static void seal(const struct keyed *keyed, uint8_t packet[PACKET_BYTES], size_t size)
{
    memcpy(packet, plain, PACKET_BYTES);
    keyed->cipher->seal(keyed->cipher, keyed->key, nonce, packet, size);
}

TestSuite(fast_cipher, .init = set_up, .fini = tear_down);

Test(fast_cipher, agrees_with_libsodium_on_aes_at_every_size)
{
    for (size_t size = 0; size <= MAX_DATAGRAM_BYTES; size++) {
        uint8_t ours[PACKET_BYTES];
        uint8_t theirs[PACKET_BYTES];
        draw_key_and_packet();
        seal(&fast, ours, size);
        seal(&portable, theirs, size);
        cr_assert_arr_eq(ours, theirs, PACKET_BYTES, "%zu bytes", size);
        cr_assert(fast.cipher->open(fast.cipher, fast.key, nonce, theirs, size));
        cr_assert_arr_eq(theirs, plain, CIPHER_HEADER_BYTES + size);
    }
}

Test(fast_cipher, always_has_chacha)
{
    cr_assert_eq(fast_ciphers_get(ciphers, CIPHER_CHACHA20_POLY1305)->id, CIPHER_CHACHA20_POLY1305);
}

Test(fast_cipher, refuses_a_packet_with_any_bit_changed)
{
    const size_t size = 21;
    draw_key_and_packet();
    for (size_t bit = 0; bit < 8 * (CIPHER_HEADER_BYTES + size + MAC_BYTES); bit++) {
        uint8_t packet[PACKET_BYTES];
        seal(&fast, packet, size);
        packet[bit / 8] ^= 1 << bit % 8;
        cr_assert_not(fast.cipher->open(fast.cipher, fast.key, nonce, packet, size));
    }
}
