/* Calls that no SDK would send, from a client whose packets are made by hand. */
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "tests/sim/rig/calls.h"

static struct player *eve;
static struct link link;
static _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_PORTABLE_KEY_BYTES];
static uint64_t guid; /* of an actor that she owns */
static uint64_t fragments_sent;

static enum counter send_payload(const uint8_t *payload, const uint8_t *end)
{
    uint8_t packet[MAX_DATAGRAM_BYTES];
    size_t size = (size_t)(end - payload);
    memcpy(packet + LINK_HEADER_BYTES, payload, size);
    enum counter outcome = rig_inject(eve, packet, link_seal(&link, key, packet, size));
    rig_run_ms(rig, 2);
    return outcome;
}

static void shake_hands(void)
{
    uint8_t bytes[THRONG_TOKEN_BYTES];
    struct token_order order = rig_order(rig, eve->id);
    struct token token;
    struct dialer dialer;
    token_issue(&rig->realm, &order, &rig->random, bytes);
    cr_assert(token_read(bytes, sizeof bytes, &token, NULL));
    dialer_init(&dialer, &token, 1U << CIPHER_CHACHA20_POLY1305, &rig->random);
    while (dialer.stage != DIALER_AGREED) {
        rig_inject(eve, bytes, dialer_send(&dialer, bytes, rig->now.us));
        rig_run_ms(rig, 1);
        cr_assert(dialer_receive(&dialer, eve->last_down.data, eve->last_down.size, rig->now.us));
    }
    link = (struct link){dialer.welcome.connection_id,
                         .cipher = cipher_portable(dialer.welcome.cipher)};
    link.cipher->expand(link.cipher, key, dialer.keys.to_server);
    cr_assert_eq(send_payload(bytes, bytes), COUNTER_DATAGRAMS_HANDLED);
}

static void set_up(void)
{
    calls_start();
    eve = rig_add_player(rig, NULL, (struct throng_client_options){0});
    eve->id = 9;
    shake_hands();
    guid = throng_server_guid(rig->server, spawn_held(eve));
}

TestSuite(handmade, .init = set_up, .fini = calls_stop);

/* Its arguments are a number, no actor, and a blob that claims `claimed` bytes: `size` in all. */
struct forgery {
    uint64_t guid;
    uint8_t rpc;
    uint32_t number;
    uint16_t claimed;
    size_t size;
};

static uint8_t *put_arguments(uint8_t *at, struct forgery call)
{
    uint8_t args[ARGUMENT_BYTES + 1] = {0};
    put_uint(put_u64(put_u32(args, call.number), 0), call.claimed, 4);
    return put_bytes(at, args, call.size);
}

static enum counter send_unreliable(struct forgery call)
{
    uint8_t payload[64];
    uint8_t *at = put_varint(put_tag(payload, MESSAGE_CALL, 0), call.guid);
    at = put_varint(put_uint(at, call.rpc, 1), call.size);
    return send_payload(payload, put_arguments(at, call));
}

static enum counter send_fragment(uint64_t number, bool last, const uint8_t *data, size_t size)
{
    uint8_t payload[MAX_PAYLOAD_BYTES];
    uint8_t *at = put_uint(put_tag(payload, MESSAGE_FRAGMENT, 2 * number + last), size, 1);
    return send_payload(payload, put_bytes(at, data, size));
}

static enum counter send_as_fragment(uint64_t number, struct forgery call)
{
    uint8_t entry[64];
    uint8_t *end = put_arguments(put_uint(put_varint(entry, call.guid), call.rpc, 1), call);
    return send_fragment(number, true, entry, (size_t)(end - entry));
}

static enum counter send_reliable(struct forgery call)
{
    return send_as_fragment(fragments_sent++, call);
}

static struct forgery honest(enum rpc rpc, uint32_t number)
{
    return (struct forgery){guid, rpc, number, 0, ARGUMENT_BYTES};
}

Test(handmade, bad_arguments_are_counted_and_never_reach_the_simulation)
{
    for (enum rpc rpc = SERVER_RELIABLE; rpc <= SERVER_UNRELIABLE; rpc++) {
        enum counter (*send)(struct forgery) = rpcs[rpc].reliable ? send_reliable : send_unreliable;
        const struct forgery bad[] = {
            {guid, rpc, .size = 0},
            {guid, rpc, .size = ARGUMENT_BYTES - 1},
            {guid, rpc, .size = ARGUMENT_BYTES + 1},
            {guid, rpc, .claimed = UINT16_MAX, ARGUMENT_BYTES + 1},
            honest(ALL_RELIABLE, 0),
            honest(OWNER_UNRELIABLE, 0),
            honest(RPC_COUNT, 0),
            honest(UINT8_MAX, 0),
        };
        for (size_t i = 0; i < COUNT_OF(bad); i++) {
            uint64_t before = world_status(rig->world).calls_malformed;
            cr_assert_eq(send(bad[i]), COUNTER_DATAGRAMS_HANDLED);
            cr_assert_eq(world_status(rig->world).calls_malformed, before + 1, "forgery %zu", i);
        }
        send(honest(rpc, 1));
        expect_calls(&simulation, 1, 1);
    }
}

Test(handmade, a_call_on_what_is_no_actor_is_refused)
{
    const uint64_t guids[] = {1, guid + 2, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(guids); i++) {
        send_reliable((struct forgery){guids[i], SERVER_RELIABLE, .size = ARGUMENT_BYTES});
        send_unreliable((struct forgery){guids[i], SERVER_UNRELIABLE, .size = ARGUMENT_BYTES});
    }
    cr_assert_eq(world_status(rig->world).calls_not_owned, 2 * COUNT_OF(guids));
    expect_calls(&simulation, 0, 0);
}

Test(handmade, a_malformed_level_entry_ends_the_connection)
{
    const uint8_t nameless[] = {0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8};
    send_fragment(0, true, nameless, sizeof nameless);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_PROTOCOL_ERROR);
}

Test(handmade, only_the_next_fragment_in_line_is_taken)
{
    const uint32_t order[] = {1, 0, 0, 2, 1, 0, 2, 2};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        send_as_fragment(order[i], honest(SERVER_RELIABLE, order[i]));
    expect_calls(&simulation, 0, 3);
}

Test(handmade, a_message_that_is_cut_short_is_a_named_drop)
{
    const enum message_type types[] = {MESSAGE_FRAGMENT, MESSAGE_CALL, MESSAGE_INPUT};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        uint8_t payload[16];
        uint8_t *at = put_tag(payload, types[i], types[i] != MESSAGE_CALL);
        cr_assert_eq(send_payload(payload, put_uint(at, 9, 1)), COUNTER_DROP_BAD_PAYLOAD);
    }
    const uint8_t data[FRAGMENT_BYTES + 1] = {0};
    cr_assert_eq(send_fragment(0, true, data, 0), COUNTER_DROP_BAD_PAYLOAD);
    cr_assert_eq(send_fragment(0, true, data, sizeof data), COUNTER_DROP_BAD_PAYLOAD);
    expect_calls(&simulation, 0, 0);
}

Test(handmade, a_call_without_an_end_is_refused_and_harms_nobody_else)
{
    const uint8_t data[FRAGMENT_BYTES] = {0};
    for (; fragments_sent < 2 * MAX_CALL_BYTES / FRAGMENT_BYTES; fragments_sent++) {
        send_fragment(fragments_sent, false, data, sizeof data);
        rig_run_ms(rig, 5);
    }
    send_reliable(honest(SERVER_RELIABLE, 0));
    cr_assert(world_status(rig->world).calls_malformed == 1 ||
              rig->last_leave == THRONG_DISCONNECT_PROTOCOL_ERROR);
    call_up(ann, spawn_held(ann), SERVER_RELIABLE, 1);
    rig_frame(rig);
    expect_calls(&simulation, 1, 1);
}
