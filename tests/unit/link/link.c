#include "tests/unit/link/peer.h"

static struct peer sender;
static struct link receiver;

static bool start(enum cipher_id id)
{
    const struct cipher *cipher = cipher_portable(id);
    receiver = sender.link = (struct link){.connection_id = low_bits(56), .cipher = cipher};
    if (cipher)
        cipher->expand(cipher, sender.seal_key, (const uint8_t[KEY_BYTES]){1, 2, 3});
    return cipher;
}

static bool opens(struct datagram datagram)
{
    struct reader payload;
    return is_link_packet(datagram.data, datagram.size) &&
           link_open(&receiver, sender.seal_key, datagram.data, datagram.size, &payload);
}

Test(link, each_cipher_carries_every_size_of_payload)
{
    uint8_t plain[MAX_PAYLOAD_BYTES];
    struct random random = random_from_number(1);
    random_fill(&random, plain, sizeof plain);
    FOR_EACH_BIT (id, cipher_portable_set()) {
        cr_assert(start(id));
        cr_assert_eq(receiver.cipher->id, id);
        for (size_t size = 0; size <= sizeof plain; size++) {
            struct datagram datagram = peer_seal(&sender, plain, size);
            struct reader payload = {0};
            cr_assert(is_link_packet(datagram.data, datagram.size));
            cr_assert_eq(link_packet_connection(datagram.data), low_bits(56));
            cr_assert(
                link_open(&receiver, sender.seal_key, datagram.data, datagram.size, &payload));
            cr_assert_eq(reader_left(&payload), size);
            cr_assert_arr_eq(payload.at, plain, size);
        }
    }
}

Test(link, a_changed_or_cut_packet_neither_opens_nor_moves_the_window)
{
    FOR_EACH_BIT (id, cipher_portable_set()) {
        cr_assert(start(id));
        struct datagram datagram = peer_seal(&sender, "hello", 5);
        for (size_t bit = 0; bit < datagram.size * 8; bit++) {
            struct datagram changed = datagram, cut = datagram;
            changed.data[bit / 8] ^= 1 << bit % 8;
            cut.size = bit / 8;
            cr_assert_not(opens(changed) || opens(cut));
        }
        cr_assert_eq(receiver.received.newest, 0);
        cr_assert(opens(datagram));
    }
}

Test(link, sequences_widen_across_two_to_the_32_in_either_order)
{
    cr_assert(start(CIPHER_CHACHA20_POLY1305));
    struct datagram first = peer_seal(&sender, NULL, 0);
    sender.link.sent = bit_at(32) - 3;
    cr_assert(opens(peer_seal(&sender, NULL, 0)));
    struct datagram before = peer_seal(&sender, NULL, 0), at = peer_seal(&sender, NULL, 0);
    cr_assert(opens(peer_seal(&sender, NULL, 0)));
    cr_assert_eq(receiver.received.newest, bit_at(32) + 1);
    cr_assert(opens(before) && opens(at));
    cr_assert_eq(receiver.received.seen, 15);
    cr_assert_not(opens(first), "it has the low bits of the newest, but another nonce");
}

static bool passes_ack(struct window received, uint64_t sent, struct window *acked)
{
    uint8_t bytes[ACK_BYTES];
    cr_assert_eq(put_ack(bytes, &(struct link){.received = received}, 0, 0), bytes + ACK_BYTES);
    struct reader in = reader_of(bytes, sizeof bytes);
    cr_assert_eq(read_tag(&in).type, MESSAGE_ACK);
    *acked = read_ack(&in, &(struct link){.sent = sent});
    return reader_finished(&in);
}

Test(link, an_ack_speaks_of_33_packets_also_across_two_to_the_32)
{
    struct window received = {bit_at(32) - 1, UINT64_C(0xf0f0f0f1f0f0f0f1)}, acked;
    cr_assert(passes_ack(received, bit_at(32) + 5, &acked));
    cr_assert_eq(acked.newest, received.newest);
    cr_assert_eq(acked.seen, received.seen & low_bits(ACK_SEQUENCES));
}

Test(link, an_ack_of_a_packet_never_sent_is_malformed)
{
    struct window acked;
    cr_assert(passes_ack((struct window){10, 1}, 10, &acked));
    cr_assert_not(passes_ack((struct window){11, 1}, 10, &acked));
    cr_assert_not(passes_ack((struct window){0, 1}, 10, &acked));
    cr_assert_not(passes_ack((struct window){bit_at(33) + 1, 1}, bit_at(33), &acked));
}

Test(window, agrees_with_a_list_of_all_that_was_seen)
{
    static bool seen[40000];
    struct random random = random_from_number(2);
    struct window window = {0};
    uint64_t newest = 0;
    while (newest + 100 < COUNT_OF(seen)) {
        uint64_t sequence = max_u64(newest, 80) - 80 + random_u64(&random) % 170;
        bool too_old = sequence + WINDOW_SEQUENCES <= newest;
        cr_assert_eq(window_refuses(&window, sequence), too_old || seen[sequence]);
        cr_assert_eq(window_has(&window, sequence), !too_old && seen[sequence]);
        window_add(&window, sequence);
        seen[sequence] = true;
        newest = max_u64(newest, sequence);
    }
}

Test(window, works_at_the_top_of_the_sequence_space)
{
    struct window window = {0};
    window_add(&window, UINT64_MAX - 1);
    cr_assert_not(window_refuses(&window, UINT64_MAX));
    window_add(&window, UINT64_MAX);
    cr_assert_not(window_refuses(&window, UINT64_MAX - 2));
    cr_assert(window_refuses(&window, UINT64_MAX - 1));
    cr_assert(window_refuses(&window, 0));
}
