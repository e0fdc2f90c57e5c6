/* A client's address changes, and with it the port that its packets land on. */
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "tests/sim/rig/story.h"

enum {
    SHARDS = 3,
    CHALLENGE_PACKET_BYTES = LINK_OVERHEAD_BYTES + CHALLENGE_MESSAGE_BYTES,
};

static throng_actor pawn; /* Ann's */
static uint32_t calls_made;

static void start_with(bool needs_steering)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = SHARDS;
    options.needs_steering = needs_steering;
    calls_start_with(options);
    pawn = spawn_held(ann);
}

static void start(void)
{
    start_with(false);
}

static void start_steered(void)
{
    start_with(true);
}

TestSuite(roaming, .init = start, .fini = calls_stop);

static uint64_t moves(void)
{
    return rig_counter(rig, COUNTER_ADDRESS_CHANGES);
}

/* Each frame has a write, and a reliable call each way. */
static void talk(uint32_t frames)
{
    for (; frames; frames--, calls_made++) {
        game_set(rig, pawn, HEALTH, throng_uint(calls_made));
        call_down(pawn, OWNER_RELIABLE, calls_made);
        call_up(ann, pawn, SERVER_RELIABLE, calls_made);
        rig_frame(rig);
    }
}

static void expect_one_connection_and_each_call_once(void)
{
    ann->up.loss = ann->down.loss = 0;
    game_frames(rig, 2 * SECOND);
    cr_assert_eq(throng_client_state(ann->client), THRONG_CLIENT_CONNECTED);
    cr_assert(rig->joins == 2 && rig->leaves == 0);
    cr_assert_eq(player_count_events(ann, SPAWNED), 1);
    expect_calls(record_of(ann), 0, calls_made);
    expect_calls(&simulation, 0, calls_made);
    cr_assert_eq(game_seen(ann, pawn, HEALTH), calls_made - 1);
    expect_traffic_to_stop();
}

/* One without a client, who sends what Ann made from where she is now. */
static struct player *stand_in(void)
{
    struct player *other = rig_add_player(rig, NULL, (struct throng_client_options){0});
    other->address = ann->address;
    other->shard = ann->shard;
    return other;
}

static struct player *bystander(void)
{
    return rig_add_player(rig, NULL, (struct throng_client_options){0});
}

static enum counter deliver(struct player *from, struct packet packet)
{
    return rig_inject(from, packet.data, packet.size);
}

/* Ann's next packet, which does not arrive. */
static struct packet hold_back(void)
{
    ann->up.loss = 1;
    for (ann->last_up.size = 0; !ann->last_up.size;)
        rig_run_ms(rig, 1);
    ann->up.loss = 0;
    return ann->last_up;
}

/* Ann moves and is challenged, and her answer does not arrive. */
static struct packet move_and_hold_back_answer(void)
{
    uint64_t challenges = rig_counter(rig, COUNTER_PATH_CHALLENGES);
    rig_change_host(ann, (ann->shard + 1) % SHARDS);
    ann->down.delay_ms = 1;
    for (int ms = 0; rig_counter(rig, COUNTER_PATH_CHALLENGES) == challenges; ms++) {
        cr_assert_lt(ms, 1000, "no challenge came");
        rig_run_ms(rig, 1);
    }
    return hold_back();
}

Test(scenarios_of_networks, roaming, .init = start, .fini = calls_stop)
{
    ann->up.delay_ms = ann->down.delay_ms = 60;
    talk(10);
    rig_change_port(ann, ann->shard);
    talk(SECOND);
    cr_assert_eq(moves(), 1);

    struct player *old = stand_in();
    call_up(ann, pawn, SERVER_RELIABLE, calls_made);
    call_down(pawn, OWNER_RELIABLE, calls_made++);
    struct packet late = hold_back();
    talk(2);
    rig_change_host(ann, (ann->shard + 1) % SHARDS);
    talk(10);
    cr_assert_eq(moves(), 2);
    cr_assert_gt(rig_counter(rig, COUNTER_FORWARDED), 0);

    old->packets_down = 0;
    deliver(old, late);
    talk(SECOND);
    cr_assert_eq(old->packets_down, 0);
    cr_assert_eq(moves(), 2);
    expect_one_connection_and_each_call_once();
}

static void roam_for_a_minute(void)
{
    ann->up = ann->down = (struct path){.loss = 0.1, 0.05, 30, 20};
    for (int second = 0; second < 60; second++) {
        (second % 2 ? rig_change_port : rig_change_host)(ann, rig_pick(rig, SHARDS));
        talk(SECOND);
        cr_assert_gt(record_of(ann)->count + 2 * SECOND, calls_made, "calls fall behind");
        cr_assert_gt(simulation.count + 2 * SECOND, calls_made, "Ann's calls fall behind");
    }
    expect_one_connection_and_each_call_once();
    cr_assert_eq(moves(), 60);
}

Test(roaming, every_second_for_a_minute_keeps_the_connection_and_runs_each_call_once)
{
    roam_for_a_minute();
}

Test(roaming_steered, every_second_for_a_minute, .init = start_steered, .fini = calls_stop)
{
    roam_for_a_minute();
}

/* Its packets are the shortest there are, and a challenge may be no longer. */
Test(roaming, a_client_with_nothing_to_say_is_followed_too)
{
    expect_traffic_to_stop();
    rig_change_host(ann, 2);
    game_frames(rig, SECOND);
    cr_assert_eq(moves(), 1);
}

Test(roaming, a_client_that_was_away_for_most_of_its_timeout_comes_back_elsewhere)
{
    ann->up.loss = ann->down.loss = 1;
    talk(10 * SECOND);
    rig_change_host(ann, 1);
    expect_one_connection_and_each_call_once();
}

Test(roaming, an_address_that_does_not_answer_gets_no_more_than_it_sent_and_no_state)
{
    struct player *relay = bystander();
    uint64_t relayed_bytes = 0;
    fatten(pawn);
    for (uint32_t health = 1; health <= 100; health++) {
        game_set(rig, pawn, HEALTH, throng_uint(health));
        rig_commit(rig);
        struct packet packet = hold_back();
        relayed_bytes += wire_bytes(&relay->address, packet.size);
        deliver(relay, packet);
        cr_assert_leq(relay->wire_bytes_down, relayed_bytes);
        cr_assert_leq(relay->last_down.size, CHALLENGE_PACKET_BYTES);
    }
    cr_assert_gt(relay->packets_down, 0);
    cr_assert_eq(relay->packets_down, rig_counter(rig, COUNTER_PATH_CHALLENGES));
    cr_assert_eq(moves(), 0);
    /* Nor do its packets keep state flowing to the old address, which may be another's by now. */
    uint64_t seen = game_seen(ann, pawn, HEALTH);
    cr_assert(seen + 1 >= 3 * SECOND / 2 && seen <= 3 * SECOND / 2 + 1, "it saw %lu", seen);

    uint64_t challenges = relay->packets_down;
    game_frames(rig, 2 * SECOND);
    cr_assert_eq(relay->packets_down, challenges);
}

/* The SDK always has an ack to send, but another client might send an empty payload. */
Test(roaming, a_packet_that_is_shorter_than_a_challenge_draws_none)
{
    struct player *home = bystander(), *abroad = bystander();
    struct token_order order = rig_order(rig, 1);
    struct token token;
    struct dialer dialer;
    struct packet packet;
    token_issue(&rig->realm, &order, &rig->random, home->token);
    cr_assert(token_read(home->token, sizeof home->token, &token, NULL));
    dialer_init(&dialer, &token, 1 << CIPHER_CHACHA20_POLY1305, &rig->random);
    while (dialer.stage != DIALER_AGREED) {
        packet.size = dialer_send(&dialer, packet.data, rig->now.us);
        deliver(home, packet);
        rig_run_ms(rig, 1);
        cr_assert(dialer_receive(&dialer, home->last_down.data, home->last_down.size, rig->now.us));
    }
    struct link link = {dialer.welcome.connection_id,
                        .cipher = cipher_portable(dialer.welcome.cipher)};
    _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_PORTABLE_KEY_BYTES];
    link.cipher->expand(link.cipher, key, dialer.keys.to_server);

    for (struct player *from = home; from <= abroad; from++) {
        packet.size = link_seal(&link, key, packet.data, 0);
        cr_assert_eq(deliver(from, packet), COUNTER_DATAGRAMS_HANDLED);
    }
    cr_assert_eq(abroad->packets_down, 0);
}

Test(roaming, a_packet_that_is_bent_replayed_or_overtaken_draws_no_challenge)
{
    struct player *other = bystander();
    struct packet overtaken = hold_back(), newest = hold_back(), bent = newest;
    bent.data[bent.size - 1] ^= 1;
    cr_assert_eq(deliver(other, bent), COUNTER_DROP_NOT_AUTHENTIC);
    cr_assert_eq(deliver(ann, newest), COUNTER_DATAGRAMS_HANDLED);
    cr_assert_eq(deliver(other, newest), COUNTER_DROP_REPLAYED);
    deliver(other, overtaken);
    game_frames(rig, SECOND);
    cr_assert_eq(other->packets_down, 0);
}

Test(roaming, an_answer_moves_the_connection_once)
{
    struct packet answer = move_and_hold_back_answer();
    struct player *old = stand_in();
    cr_assert_eq(moves(), 0);
    deliver(old, answer);
    cr_assert_eq(moves(), 1);

    rig_change_host(ann, 0);
    talk(10);
    old->packets_down = 0;
    cr_assert_eq(deliver(old, answer), COUNTER_DROP_REPLAYED);
    expect_one_connection_and_each_call_once();
    cr_assert(moves() == 2 && old->packets_down == 0);
}

Test(roaming, an_answer_from_another_address_moves_nothing)
{
    deliver(bystander(), move_and_hold_back_answer());
    cr_assert_eq(moves(), 0);
    talk(SECOND);
    expect_one_connection_and_each_call_once();
}

Test(roaming, an_answer_that_comes_after_the_next_move_moves_nothing)
{
    struct packet answer = move_and_hold_back_answer();
    struct player *old = stand_in();
    rig_change_host(ann, 0);
    talk(10);
    cr_assert_eq(moves(), 1);
    deliver(old, answer);
    expect_one_connection_and_each_call_once();
    cr_assert_eq(moves(), 1);
}

Test(roaming, an_answer_that_comes_after_the_client_has_gone_back_moves_nothing)
{
    struct address home = ann->address;
    struct packet answer = move_and_hold_back_answer();
    struct player *abroad = stand_in();
    ann->address = home;
    talk(3);
    deliver(abroad, answer);
    cr_assert_eq(moves(), 0);
    expect_one_connection_and_each_call_once();
}
