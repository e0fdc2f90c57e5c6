/* Joining and leaving, and what becomes of packets that should not have been sent. */
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "protocol/netcode/packet.h"
#include "tests/sim/rig/game.h"

static struct rig *rig;

static void set_up(void)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 2;
    options.capacity.connections = 3;
    rig = rig_create(options);
}

static void tear_down(void)
{
    rig_destroy(rig);
}

TestSuite(connections, .init = set_up, .fini = tear_down);

static struct player *player_with(const uint8_t *token)
{
    return rig_add_player(rig, token, (struct throng_client_options){0});
}

static struct token token_for(const struct realm *realm, struct token_order order)
{
    uint8_t bytes[THRONG_TOKEN_BYTES];
    struct token token;
    token_issue(realm, &order, &rig->random, bytes);
    cr_assert(token_read(bytes, sizeof bytes, &token, NULL));
    return token;
}

static enum counter request(struct player *from, struct token token)
{
    uint8_t packet[NETCODE_REQUEST_BYTES];
    netcode_request_write(&token, packet);
    return rig_inject(from, packet, sizeof packet);
}

/* Sends the dialer's next datagram from `from`, and gives it the answer. */
static void exchange(struct dialer *dialer, struct player *from)
{
    uint8_t datagram[MAX_DATAGRAM_BYTES];
    size_t size = dialer_send(dialer, datagram, rig->now.us);
    cr_assert_eq(rig_inject(from, datagram, size), COUNTER_DATAGRAMS_HANDLED);
    rig_run_ms(rig, 1);
    cr_assert(dialer_receive(dialer, from->last_down.data, from->last_down.size, rig->now.us));
}

static struct dialer dialer_for(uint64_t client_id, unsigned ciphers)
{
    struct token token = token_for(&rig->realm, rig_order(rig, client_id));
    struct dialer dialer;
    dialer_init(&dialer, &token, ciphers, &rig->random);
    return dialer;
}

Test(connections, the_simulation_hears_of_a_join_and_of_each_kind_of_leave)
{
    struct player *leaver = rig_join(rig, 1), *kicked = rig_join(rig, 2), *lost = rig_join(rig, 3);
    cr_assert_eq(rig->joins, 3);

    throng_client_disconnect(leaver->client);
    rig_run_ms(rig, 100);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_LEFT);

    cr_assert(world_kick(rig->world, 2));
    rig_run_ms(rig, 100);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_KICKED);
    cr_assert_eq(throng_client_reason(kicked->client), THRONG_DISCONNECT_KICKED);

    lost->frozen = true;
    rig_run_ms(rig, 14800);
    cr_assert(world_is_connected(rig->world, 3));
    rig_run_ms(rig, 400);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_TIMED_OUT);
    cr_assert_eq(rig->leaves, 3);
    cr_assert_eq(shard_connection_count(rig->shards[0]) + shard_connection_count(rig->shards[1]),
                 0);
}

Test(connections, a_token_makes_one_connection_on_any_shard_even_after_that_has_ended)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct token_order order = rig_order(rig, 1);
    token_issue(&rig->realm, &order, &rig->random, token);
    struct player *first = player_with(token);
    cr_assert_eq(rig_await(first), THRONG_DISCONNECT_NONE);
    cr_assert_eq(rig_await(player_with(token)), THRONG_DISCONNECT_NO_ANSWER);
    cr_assert_eq(throng_client_state(first->client), THRONG_CLIENT_CONNECTED);

    throng_client_disconnect(first->client);
    rig_run_ms(rig, 100);
    cr_assert_eq(rig_await(player_with(token)), THRONG_DISCONNECT_NO_ANSWER);
    cr_assert_gt(rig_counter(rig, COUNTER_DROP_TOKEN_SPENT), 0);
}

Test(connections, a_full_appliance_denies_a_newcomer_but_lets_a_client_replace_itself)
{
    struct player *first = rig_join(rig, 1);
    rig_join(rig, 2);
    rig_join(rig, 3);
    uint64_t asked_us = rig->now.us;
    cr_assert_eq(rig_await(rig_dial(rig, 4)), THRONG_DISCONNECT_DENIED);
    cr_assert_lt(rig->now.us - asked_us, 100 * US_PER_MS);

    rig_join(rig, 1);
    rig_run_ms(rig, 100);
    cr_assert_eq(throng_client_reason(first->client), THRONG_DISCONNECT_REPLACED);
    cr_assert_eq(world_status(rig->world).connections, 3);
    cr_assert(world_is_connected(rig->world, 1));
}

Test(connections, a_crashed_client_comes_straight_back_from_the_same_address)
{
    struct player *crashed = game_join(rig, 1);
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 1, 0);
    rig_frame(rig);
    crashed->frozen = true;

    struct player *back = rig_dial(rig, 1);
    back->address = crashed->address;
    back->shard = crashed->shard;
    cr_assert_eq(rig_await(back), THRONG_DISCONNECT_NONE);
    game_frames(rig, 5);
    cr_assert_not_null(game_replica(back, actor));
}

Test(connections, a_client_does_not_inherit_the_view_of_the_one_before)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    struct player *former = rig_join(rig, 1);
    throng_actor eye = game_spawn(rig, cls, 0, 0);
    game_spawn(rig, cls, 1, 0);
    throng_server_view_actor(rig->server, 1, eye);
    rig_frame(rig);
    throng_server_destroy_actor(rig->server, eye);
    throng_client_disconnect(former->client);
    game_frames(rig, 5);

    /* Neither another client, nor the same one come back. */
    for (uint64_t id = 2; id; id--) {
        struct player *next = rig_join(rig, id);
        game_frames(rig, 10);
        cr_assert_eq(next->event_count, 0);
        throng_client_disconnect(next->client);
        game_frames(rig, 5);
    }
}

Test(connections, a_join_waits_for_a_stalled_control_thread_while_others_are_kept)
{
    struct player *old = rig_join(rig, 1);
    rig->control_stalled = true;
    struct player *waiting = rig_dial(rig, 2);
    rig_run_ms(rig, 5000);
    cr_assert_eq(throng_client_state(waiting->client), THRONG_CLIENT_CONNECTING);
    rig->control_stalled = false;
    cr_assert_eq(rig_await(waiting), THRONG_DISCONNECT_NONE);
    cr_assert_eq(throng_client_state(old->client), THRONG_CLIENT_CONNECTED);
}

Test(connections, a_bad_token_gets_a_named_drop_and_no_reply)
{
    struct player *stranger = player_with(NULL);
    struct token_order good = rig_order(rig, 1), expired = good, elsewhere = good;
    struct realm other_key = rig->realm, other_game = rig->realm;
    other_key.key[0]++;
    other_game.protocol_id++;
    expired.expire_unix_s = rig->now.unix_s;
    elsewhere.addresses = &stranger->address;

    cr_assert_eq(request(stranger, token_for(&other_key, good)), COUNTER_DROP_TOKEN_FORGED);
    cr_assert_eq(request(stranger, token_for(&other_game, good)), COUNTER_DROP_OTHER_PROTOCOL);
    cr_assert_eq(request(stranger, token_for(&rig->realm, expired)), COUNTER_DROP_TOKEN_EXPIRED);
    cr_assert_eq(request(stranger, token_for(&rig->realm, elsewhere)), COUNTER_DROP_TOKEN_ADDRESS);
    cr_assert_eq(request(stranger, token_for(&rig->realm, rig_order(rig, THRONG_NO_CLIENT))),
                 COUNTER_DROP_TOKEN_CLIENT_ID);
    cr_assert_eq(stranger->packets_down, 0);

    cr_assert_eq(request(stranger, token_for(&rig->realm, good)), COUNTER_DATAGRAMS_HANDLED);
    rig_run_ms(rig, 1000);
    cr_assert_eq(stranger->packets_down, 1);
    cr_assert_lt(stranger->last_down.size, NETCODE_REQUEST_BYTES);
}

Test(connections, a_challenge_is_good_only_from_the_address_that_it_was_sent_to)
{
    struct player *first = player_with(NULL), *second = player_with(NULL);
    second->shard = first->shard;
    struct dialer dialer = dialer_for(1, 1);
    exchange(&dialer, first);
    uint8_t response[MAX_DATAGRAM_BYTES];
    size_t size = dialer_send(&dialer, response, rig->now.us);
    cr_assert_eq(rig_inject(second, response, size), COUNTER_DROP_STRANGER);

    rig_run_ms(rig, 2000);
    cr_assert_eq(request(second, dialer.token), COUNTER_DATAGRAMS_HANDLED);
    cr_assert_eq(rig_inject(second, response, size), COUNTER_DROP_BAD_CHALLENGE);
    cr_assert_eq(rig_inject(first, response, size), COUNTER_DROP_STRANGER);
    cr_assert_eq(world_status(rig->world).joins, 0);
}

Test(connections, a_replayed_request_does_not_end_a_join_that_is_under_way)
{
    struct player *joiner = player_with(NULL), *other = player_with(NULL);
    other->shard = joiner->shard;
    struct dialer dialer = dialer_for(1, 1);
    exchange(&dialer, joiner);
    cr_assert_eq(request(other, dialer.token), COUNTER_DROP_HANDSHAKE_BUSY);
    cr_assert_eq(request(joiner, token_for(&rig->realm, rig_order(rig, 2))),
                 COUNTER_DROP_HANDSHAKE_BUSY);
    exchange(&dialer, joiner);
    cr_assert(world_is_connected(rig->world, 1));
}

Test(connections, a_client_that_stalls_after_its_challenge_joins_within_its_tokens_timeout)
{
    struct player *joiner = player_with(NULL);
    struct token_order order = rig_order(rig, 1);
    order.timeout_s = 15;
    struct token token = token_for(&rig->realm, order);
    struct dialer dialer;
    dialer_init(&dialer, &token, 1, &rig->random);
    exchange(&dialer, joiner);
    rig_run_ms(rig, 14000);
    exchange(&dialer, joiner);
    cr_assert(world_is_connected(rig->world, 1));
}

Test(connections, a_challenge_that_was_long_in_getting_through_is_good_for_as_long_as_any)
{
    struct player *joiner = player_with(NULL);
    struct dialer dialer = dialer_for(1, 1);
    cr_assert_eq(request(joiner, dialer.token), COUNTER_DATAGRAMS_HANDLED);
    rig_run_ms(rig, 9500);
    exchange(&dialer, joiner);
    rig_run_ms(rig, 1000);
    exchange(&dialer, joiner);
    cr_assert(world_is_connected(rig->world, 1));
}

static void fill_handshakes_for(int32_t timeout_s, uint32_t life_ms)
{
    struct player *many = player_with(NULL);
    struct token_order order = rig_order(rig, 1);
    order.timeout_s = timeout_s;
    enum counter outcome = COUNTER_DATAGRAMS_HANDLED;
    for (many->address.port = 0; outcome == COUNTER_DATAGRAMS_HANDLED; many->address.port++)
        outcome = request(many, token_for(&rig->realm, order));
    cr_assert_eq(outcome, COUNTER_DROP_HANDSHAKES_FULL);
    cr_assert_eq(many->packets_down, 1024);
    rig_run_ms(rig, life_ms - 200);
    cr_assert_eq(request(many, token_for(&rig->realm, rig_order(rig, 1))),
                 COUNTER_DROP_HANDSHAKES_FULL);
    rig_run_ms(rig, 400);
    cr_assert_eq(request(many, token_for(&rig->realm, rig_order(rig, 1))),
                 COUNTER_DATAGRAMS_HANDLED);
}

Test(connections, a_full_table_of_handshakes_refuses_until_they_time_out)
{
    fill_handshakes_for(5, 10000);
}

Test(connections, the_handshake_of_a_token_without_a_timeout_lasts_a_minute)
{
    fill_handshakes_for(-1, 60000);
}

Test(connections, a_client_that_never_says_hello_is_kept_alive_with_netcode_packets)
{
    struct player *stock = player_with(NULL);
    struct dialer dialer = dialer_for(1, 1);
    exchange(&dialer, stock);
    exchange(&dialer, stock);
    uint64_t before = stock->packets_down;
    rig_run_ms(rig, 2040);

    struct netcode_packet packet;
    cr_assert(netcode_peek(stock->last_down.data, stock->last_down.size, &packet));
    cr_assert_eq(packet.type, NETCODE_KEEP_ALIVE);
    cr_assert(packet.sequence > UINT32_MAX && packet.sequence < bit_at(62));
    cr_assert_geq(stock->packets_down - before, 19);
    cr_assert_leq(stock->packets_down - before, 21);
}

Test(connections, a_client_with_no_cipher_in_common_is_told_so)
{
    struct player *odd = player_with(NULL);
    struct dialer dialer = dialer_for(1, 1 << 7);
    exchange(&dialer, odd);
    exchange(&dialer, odd);
    exchange(&dialer, odd);
    cr_assert_eq(dialer.reason, THRONG_DISCONNECT_INCOMPATIBLE);
    rig_run_ms(rig, 100);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_INCOMPATIBLE);
}

Test(connections, a_link_packet_counts_once_and_only_as_it_was_sent)
{
    struct player *player = rig_join(rig, 1), *astray = player_with(NULL),
                  *near = player_with(NULL);
    player->up.loss = 1;
    rig_run_ms(rig, 200);
    player->up.loss = 0;
    struct packet packet = player->last_up, bent = packet;
    bent.data[bent.size - 1] ^= 1;

    cr_assert_eq(rig_inject(player, bent.data, bent.size), COUNTER_DROP_NOT_AUTHENTIC);
    cr_assert_eq(rig_inject(player, packet.data, packet.size), COUNTER_DATAGRAMS_HANDLED);
    cr_assert_eq(rig_inject(player, packet.data, packet.size), COUNTER_DROP_REPLAYED);
    cr_assert_eq(rig_inject(near, packet.data, packet.size), COUNTER_DROP_REPLAYED);
    rig_inject(astray, packet.data, packet.size);
    rig_run_ms(rig, 1);
    cr_assert(rig_counter(rig, COUNTER_FORWARDED) == 1 &&
              rig_counter(rig, COUNTER_DROP_REPLAYED) == 3);

    world_kick(rig->world, 1);
    rig_run_ms(rig, 100);
    cr_assert_eq(rig_inject(player, packet.data, packet.size), COUNTER_DROP_STRANGER);
}

Test(connections, an_authentic_payload_that_makes_no_sense_has_no_effect)
{
    struct player *player = player_with(NULL);
    struct dialer dialer = dialer_for(1, 1 << CIPHER_CHACHA20_POLY1305);
    while (dialer.stage != DIALER_AGREED)
        exchange(&dialer, player);
    struct link link = {dialer.welcome.connection_id,
                        .cipher = cipher_portable(dialer.welcome.cipher)};
    _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_PORTABLE_KEY_BYTES];
    link.cipher->expand(link.cipher, key, dialer.keys.to_server);

    const struct {
        size_t size;
        uint8_t bytes[16];
    } payloads[] = {
        {2, {MESSAGE_BYE, MESSAGE_OPEN}},
        {4, {MESSAGE_ACK, 1}},
        {ACK_BYTES, {MESSAGE_ACK, 200}}, /* of a packet that was never sent */
        {1, {0x80}},
    };
    for (size_t i = 0; i < COUNT_OF(payloads); i++) {
        uint8_t packet[MAX_DATAGRAM_BYTES];
        memcpy(packet + LINK_HEADER_BYTES, payloads[i].bytes, payloads[i].size);
        cr_assert_eq(rig_inject(player, packet, link_seal(&link, key, packet, payloads[i].size)),
                     COUNTER_DROP_BAD_PAYLOAD, "payload %zu", i);
    }
    rig_run_ms(rig, 100);
    cr_assert(world_is_connected(rig->world, 1));
}

Test(connections, noise_is_dropped_unanswered_and_disturbs_nobody)
{
    struct player *player = rig_join(rig, 1), *stranger = player_with(NULL);
    for (int i = 0; i < 5000; i++) {
        uint8_t noise[MAX_DATAGRAM_BYTES];
        size_t size = i % 8 ? rig_pick(rig, 400) : NETCODE_REQUEST_BYTES;
        random_fill(&rig->random, noise, sizeof noise);
        noise[0] &= 0x87;
        if (rig_inject(i % 3 ? stranger : player, noise, size) == COUNTER_DATAGRAMS_HANDLED)
            cr_assert_fail("noise %d was taken for a packet", i);
    }
    rig_run_ms(rig, 200);
    cr_assert_eq(stranger->packets_down, 0);
    cr_assert_eq(throng_client_state(player->client), THRONG_CLIENT_CONNECTED);
}

Test(connections, shutting_down_tells_every_client_why)
{
    struct player *players[] = {rig_join(rig, 1), rig_join(rig, 2)};
    for (size_t i = 0; i < 2; i++) {
        shard_shut_down(rig->shards[i]);
        rig_run_ms(rig, 2);
        cr_assert_eq(throng_client_reason(players[i]->client), THRONG_DISCONNECT_SHUTDOWN);
        cr_assert_eq(shard_connection_count(rig->shards[i]), 0);
    }
}
