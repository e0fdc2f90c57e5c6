#include <sodium.h>

#include "protocol/link/negotiation.h"
#include "tests/criterion.h"

Test(negotiation, a_hello_may_be_longer_but_not_shorter)
{
    struct hello sent = {1, 300, 3, {9, [31] = 8}}, read;
    uint8_t bytes[HELLO_BYTES + 10] = {0};
    hello_write(&sent, bytes);
    for (size_t size = 0; size <= sizeof bytes; size++)
        cr_assert_eq(hello_read(bytes, size, &read), size >= HELLO_BYTES);
    cr_assert(read.lowest_version == 1 && read.highest_version == 300 && read.ciphers == 3);
    cr_assert_arr_eq(read.random, sent.random, sizeof sent.random);
}

Test(negotiation, a_welcome_has_one_size)
{
    struct welcome sent = {1, CIPHER_AES_256_GCM, {9, [31] = 8}, low_bits(56), UINT64_MAX}, read;
    uint8_t bytes[WELCOME_BYTES + 1] = {0};
    welcome_write(&sent, bytes);
    for (size_t size = 0; size <= sizeof bytes; size++)
        cr_assert_eq(welcome_read(bytes, size, &read), size == WELCOME_BYTES);
    cr_assert(read.version == 1 && read.cipher == sent.cipher);
    cr_assert(read.connection_id == sent.connection_id && read.world_id == sent.world_id);
    cr_assert_arr_eq(read.random, sent.random, sizeof sent.random);
}

Test(negotiation, neither_message_passes_for_the_other)
{
    uint8_t bytes[WELCOME_BYTES];
    welcome_write(&(struct welcome){0}, bytes);
    cr_assert_not(hello_read(bytes, sizeof bytes, &(struct hello){0}));
    hello_write(&(struct hello){0}, bytes);
    cr_assert_not(welcome_read(bytes, sizeof bytes, &(struct welcome){0}));
}

static bool passes(struct welcome welcome)
{
    uint8_t bytes[WELCOME_BYTES];
    welcome_write(&welcome, bytes);
    return welcome_read(bytes, sizeof bytes, &welcome);
}

Test(negotiation, only_a_refusal_may_name_a_link_that_cannot_be)
{
    cr_assert_not(passes((struct welcome){.version = 1, .cipher = CIPHER_COUNT}));
    cr_assert_not(passes((struct welcome){.version = 1, .connection_id = bit_at(56)}));
    cr_assert(passes((struct welcome){.version = 0, .cipher = 255}));
}

struct inputs {
    struct key_pair keys;
    uint8_t hello[HELLO_BYTES], welcome[WELCOME_BYTES];
};

static struct key_pair derive(const struct inputs *inputs)
{
    return negotiation_keys(&inputs->keys, inputs->hello, HELLO_BYTES, inputs->welcome);
}

/* The answers are from another BLAKE2b: Python's hashlib. */
Test(negotiation, keys_match_known_answers)
{
    struct inputs inputs;
    memset(inputs.keys.to_server, 1, KEY_BYTES);
    memset(inputs.keys.to_client, 2, KEY_BYTES);
    memset(inputs.hello, 3, HELLO_BYTES);
    memset(inputs.welcome, 4, WELCOME_BYTES);
    struct key_pair keys = derive(&inputs);
    char hex[2 * KEY_BYTES + 1];
    cr_assert_str_eq(sodium_bin2hex(hex, sizeof hex, keys.to_server, KEY_BYTES),
                     "137aadcdab865abf5ecb07524e790f5ca34e93bfed6b686091fb5d636bfe426d");
    cr_assert_str_eq(sodium_bin2hex(hex, sizeof hex, keys.to_client, KEY_BYTES),
                     "379543ca5e2f8f0300a5cfef381a1f3920046a7ae0bd87063ddbb12b16521084");
}

Test(negotiation, every_byte_of_both_messages_changes_both_keys)
{
    struct inputs inputs = {0};
    struct key_pair plain = derive(&inputs);
    cr_assert_arr_neq(plain.to_server, plain.to_client, KEY_BYTES);
    for (size_t at = offsetof(struct inputs, hello); at < sizeof inputs; at++) {
        struct inputs changed = inputs;
        ((uint8_t *)&changed)[at] = 1;
        struct key_pair keys = derive(&changed);
        cr_assert_arr_neq(keys.to_server, plain.to_server, KEY_BYTES);
        cr_assert_arr_neq(keys.to_client, plain.to_client, KEY_BYTES);
    }
}

Test(negotiation, a_farewell_has_a_reason_and_no_more_than_a_refusal_of_text)
{
    struct farewell sent = {THRONG_DISCONNECT_REFUSED, {0}}, read;
    uint8_t bytes[MAX_FAREWELL_BYTES + 1];
    memset(sent.refusal, 'a', THRONG_MAX_REFUSAL_BYTES);
    memset(bytes, 'a', sizeof bytes);
    cr_assert_eq(farewell_write(&sent, bytes), MAX_FAREWELL_BYTES);
    for (size_t size = 0; size <= sizeof bytes; size++)
        cr_assert_eq(farewell_read(bytes, size, &read), size >= 5 && size <= MAX_FAREWELL_BYTES);
    cr_assert(farewell_read(bytes, MAX_FAREWELL_BYTES, &read) && read.reason == sent.reason);
    cr_assert_str_eq(read.refusal, sent.refusal);
    bytes[5] = 0xff;
    cr_assert_not(farewell_read(bytes, 6, &read));
}
