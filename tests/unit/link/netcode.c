#include "tests/unit/link/peer.h"

enum {
    TOKEN_CREATE_AT = 21,
    TOKEN_ADDRESS_COUNT_AT = 1089,
    TOKEN_FIRST_ADDRESS_AT = 1093,
    REQUEST_PROTOCOL_AT = 14,
    REQUEST_EXPIRE_AT = 22,
};

static struct peer peer;
static struct request request;

static void start(void)
{
    peer_init(&peer, PEER_TIMEOUT_S, (const char *[]){"[2001:db8::1]:258", "192.0.2.1:7", NULL});
}

TestSuite(netcode, .init = start);

static enum request_verdict present(const struct token *token, uint64_t now_unix_s)
{
    uint8_t packet[NETCODE_REQUEST_BYTES];
    netcode_request_write(token, packet);
    return netcode_request_open(packet, sizeof packet, &peer.realm, now_unix_s, &request);
}

Test(netcode, a_token_tells_the_appliance_what_the_backend_ordered)
{
    struct address addresses[TOKEN_MAX_ADDRESSES];
    uint8_t user_data[THRONG_USER_DATA_BYTES], bytes[THRONG_TOKEN_BYTES];
    random_fill(&peer.random, user_data, sizeof user_data);
    random_fill(&peer.random, addresses, sizeof addresses);
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        addresses[i].family = ADDRESS_IPV6;
    struct token_order order = {77, 100, 200, -1, addresses, COUNT_OF(addresses), user_data};
    token_issue(&peer.realm, &order, &peer.random, bytes);

    struct token token;
    cr_assert(token_read(bytes, sizeof bytes, &token, NULL));
    cr_assert_eq(present(&token, 199), REQUEST_GOOD);
    cr_assert_eq(request.secret.client_id, 77);
    cr_assert_eq(request.expire_unix_s, 200);
    cr_assert_eq(request.secret.terms.timeout_s, -1);
    cr_assert_arr_eq(request.secret.terms.addresses, addresses, sizeof addresses);
    cr_assert_arr_eq(request.secret.user_data, user_data, sizeof user_data);
    cr_assert_arr_eq(&request.secret.terms, &token.terms, sizeof token.terms);
    cr_assert_arr_eq(request.mac, token.sealed + TOKEN_SEALED_BYTES - MAC_BYTES, MAC_BYTES);
    cr_assert_arr_neq(&token.terms.keys, &peer.token.terms.keys, sizeof token.terms.keys);
    cr_assert_arr_neq(token.nonce, peer.token.nonce, sizeof token.nonce);
}

Test(netcode, ipv6_groups_and_ports_are_little_endian)
{
    const uint8_t bytes[] = {2, 0x01, 0x20, 0xb8, 0x0d, [15] = 1, 0, 2, 1, 1, 192, 0, 2, 1, 7, 0};
    cr_assert_arr_eq(peer.token_bytes + TOKEN_FIRST_ADDRESS_AT, bytes, sizeof bytes);
}

Test(netcode, a_bad_token_is_refused_with_its_cause)
{
    const struct {
        size_t size, at;
        uint8_t byte;
        const char *cause;
    } cases[] = {
        {THRONG_TOKEN_BYTES - 1, 0, 'N', "2048 bytes, not 2047"},
        {THRONG_TOKEN_BYTES, 11, '1', "NETCODE 1.02"},
        {THRONG_TOKEN_BYTES, TOKEN_CREATE_AT + 7, 1, "expires before"},
        {THRONG_TOKEN_BYTES, TOKEN_ADDRESS_COUNT_AT, 0, "1 to 32 addresses, not 0"},
        {THRONG_TOKEN_BYTES, TOKEN_ADDRESS_COUNT_AT, 33, "1 to 32 addresses, not 33"},
        {THRONG_TOKEN_BYTES, TOKEN_FIRST_ADDRESS_AT, 0, "address 1 "},
        {THRONG_TOKEN_BYTES, TOKEN_FIRST_ADDRESS_AT + 19, 3, "address 2 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct peer copy = peer;
        struct throng_error error;
        copy.token_bytes[cases[i].at] = cases[i].byte;
        cr_assert_not(token_read(copy.token_bytes, cases[i].size, &copy.token, &error));
        cr_assert(strstr(error.message, cases[i].cause), "%s", error.message);
    }
}

Test(netcode, a_request_is_good_until_its_token_expires)
{
    cr_assert_eq(present(&peer.token, peer.token.expire_unix_s - 1), REQUEST_GOOD);
    cr_assert_eq(present(&peer.token, peer.token.expire_unix_s), REQUEST_EXPIRED);
}

Test(netcode, no_byte_of_a_request_can_be_changed_added_or_cut)
{
    uint8_t packet[NETCODE_REQUEST_BYTES + 1] = {0};
    netcode_request_write(&peer.token, packet);
    for (size_t at = 0; at < NETCODE_REQUEST_BYTES; at++) {
        packet[at] ^= 1;
        cr_assert_eq(netcode_request_open(packet, NETCODE_REQUEST_BYTES, &peer.realm, 0, &request),
                     at < REQUEST_PROTOCOL_AT ? REQUEST_MALFORMED
                     : at < REQUEST_EXPIRE_AT ? REQUEST_OTHER_PROTOCOL
                                              : REQUEST_FORGED);
        packet[at] ^= 1;
        cr_assert_eq(netcode_request_open(packet, at, &peer.realm, 0, &request), REQUEST_MALFORMED);
    }
    cr_assert_eq(netcode_request_open(packet, sizeof packet, &peer.realm, 0, &request),
                 REQUEST_MALFORMED);
}

Test(netcode, a_token_of_another_realm_is_forged)
{
    peer.realm.key[0] ^= 1;
    cr_assert_eq(present(&peer.token, 0), REQUEST_FORGED);
}

Test(netcode, an_authentic_token_with_forbidden_contents_is_malformed)
{
    struct token_secret secrets[] = {
        {.client_id = 1, .terms.address_count = 0},
        {.client_id = 1, .terms = {.address_count = 1, .addresses[0].family = 3}},
    };
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        token_seal(&peer.token, &secrets[i], peer.realm.key);
        cr_assert_eq(present(&peer.token, 0), REQUEST_MALFORMED);
    }
}

Test(netcode, a_challenge_opens_only_unchanged_and_under_its_key)
{
    struct challenge sealed, opened;
    uint8_t body[CHALLENGE_BYTES];
    random_fill(&peer.random, &sealed, sizeof sealed);
    challenge_seal(&sealed, peer.realm.key, body);
    cr_assert(challenge_open(body, peer.realm.key, &opened));
    cr_assert_arr_eq(&opened, &sealed, sizeof sealed);
    cr_assert_not(challenge_open(body, peer.token.terms.keys.to_client, &opened));
    for (size_t at = 0; at < sizeof body; at++) {
        body[at] ^= 1;
        cr_assert_not(challenge_open(body, peer.realm.key, &opened));
        body[at] ^= 1;
    }
}

static bool opens(struct datagram datagram, uint64_t protocol_id, struct netcode_packet *packet)
{
    return netcode_peek(datagram.data, datagram.size, packet) &&
           netcode_open(datagram.data, packet, protocol_id, peer.token.terms.keys.to_client);
}

Test(netcode, a_sequence_takes_as_few_bytes_as_hold_it)
{
    for (unsigned bits = 0; bits <= 64; bits++) {
        struct netcode_packet packet;
        peer.sequence = low_bits(bits);
        struct datagram datagram = peer_write(&peer, NETCODE_PAYLOAD, "x", 1);
        cr_assert_eq(datagram.size, 1 + max_u64((bits + 7) / 8, 1) + 1 + MAC_BYTES);
        cr_assert(opens(datagram, peer.realm.protocol_id, &packet));
        cr_assert_eq(packet.sequence, low_bits(bits));
    }
}

Test(netcode, a_packet_opens_only_unchanged_and_under_its_protocol_id)
{
    struct netcode_packet packet;
    struct datagram datagram = peer_write(&peer, NETCODE_KEEP_ALIVE, "12345678", 8);
    cr_assert(opens(datagram, peer.realm.protocol_id, &packet));
    cr_assert_not(opens(datagram, peer.realm.protocol_id + 1, &packet));
    for (size_t bit = 0; bit < datagram.size * 8; bit++) {
        struct datagram changed = datagram;
        changed.data[bit / 8] ^= 1 << bit % 8;
        cr_assert_not(opens(changed, peer.realm.protocol_id, &packet));
    }
}

Test(netcode, only_the_standards_types_and_sizes_pass)
{
    static uint8_t data[1300];
    for (unsigned prefix = 0; prefix < 256; prefix++) {
        data[0] = (uint8_t)prefix;
        int type = (int)prefix % 16, sequence_bytes = (int)prefix / 16;
        for (int size = 0; size < (int)sizeof data; size++) {
            int body = size - 1 - sequence_bytes - MAC_BYTES;
            bool sized = ((type == 1 || type == 6) && body == 0) ||
                         ((type == 2 || type == 3) && body == 308) || (type == 4 && body == 8) ||
                         (type == 5 && body >= 1 && body <= 1200);
            struct netcode_packet packet;
            if (netcode_peek(data, (size_t)size, &packet) !=
                (sized && sequence_bytes >= 1 && sequence_bytes <= 8))
                cr_assert_fail("prefix %#x, %d bytes", prefix, size);
        }
    }
}

Test(netcode, first_sequences_use_62_bits_and_no_more)
{
    uint64_t seen = 0;
    for (int i = 0; i < 100; i++)
        seen |= netcode_first_sequence(&peer.random);
    cr_assert_eq(seen, low_bits(62));
}
