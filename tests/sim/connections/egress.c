/* More demand than the appliance may send: the limit holds, and is shared evenly. */
#include <math.h>

#include "tests/sim/rig/story.h"

enum {
    LIMIT_BITS_PER_S = 4000000,
    LIMIT_BYTES_PER_S = LIMIT_BITS_PER_S / 8,
    FRAMING_BYTES = 24, /* Ethernet's preamble, checksum and gap */
    HEAVY = 6,          /* so many fat actors are more than a connection's own rate */
    FIRST_HEAVY_ID = 100,
};

/* A bucket that leaks at the limit, with all that the shards have sent. */
static struct {
    double bytes, most_bytes;
    uint64_t at_us;
} backlog;

static uint64_t sent_bytes[RIG_PLAYERS];
static throng_actor loads[RIG_PLAYERS * HEAVY], clock_actor;
static uint32_t load_count, step;

static void on_sent(struct player *player, const uint8_t *data, size_t size)
{
    (void)data;
    size_t bytes = wire_bytes(&player->address, size) + FRAMING_BYTES;
    double leaked = (double)(rig->now.us - backlog.at_us) * LIMIT_BYTES_PER_S / US_PER_S;
    backlog.bytes = fmax(backlog.bytes - leaked, 0) + (double)bytes;
    backlog.most_bytes = fmax(backlog.most_bytes, backlog.bytes);
    backlog.at_us = rig->now.us;
    sent_bytes[player - rig->players] += bytes;
}

/* Ann and Bob are light: they get only the clock, which changes every frame. */
static void start_with(struct rig_options options)
{
    options.capacity.shards = 2;
    calls_start_with(options);
    rig->taps.sent = on_sent;
    clock_actor = spawn_held(ann);
}

static void start(void)
{
    struct rig_options options = rig_defaults();
    options.model.egress_bits_per_s = LIMIT_BITS_PER_S;
    start_with(options);
}

static void start_by_link_speed(void)
{
    struct rig_options options = rig_defaults();
    options.link_bits_per_s = LIMIT_BITS_PER_S * 10 / 9;
    start_with(options);
}

TestSuite(egress, .init = start, .fini = calls_stop);

static void add_heavy(uint32_t count, uint32_t shard)
{
    for (; count; count--) {
        struct player *player = rig_dial(rig, FIRST_HEAVY_ID + rig->player_count);
        player->shard = shard;
        player->up.delay_ms = player->down.delay_ms = 10;
        for (int i = 0; i < HEAVY; i++)
            loads[load_count++] = throng_server_spawn(rig->server, personal, player->id);
    }
}

static void play(uint32_t frames)
{
    char name[701] = {0};
    for (; frames; frames--) {
        memset(name, 'a' + (int)(++step % 26), sizeof name - 1);
        for (uint32_t i = 0; i < load_count; i++)
            game_set(rig, loads[i], NAME, throng_string(name));
        game_set(rig, clock_actor, HEALTH, throng_uint(step));
        rig_frame(rig);
    }
}

/* A switch that buffers one tick of the limit would have dropped nothing. */
static void expect_limit_to_have_held(void)
{
    cr_expect_leq(backlog.most_bytes, (double)LIMIT_BYTES_PER_S / SECOND,
                  "%.0f bytes beyond the limit", backlog.most_bytes);
}

static void expect_full_use_and_even_shares(void)
{
    play(3 * SECOND);
    memset(sent_bytes, 0, sizeof sent_bytes);
    play(3 * SECOND);
    double total = 0, least = INFINITY, most = 0;
    for (uint32_t i = 0; i < rig->player_count; i++) {
        total += (double)sent_bytes[i];
        if (rig->players[i].id < FIRST_HEAVY_ID ||
            throng_client_state(rig->players[i].client) == THRONG_CLIENT_DISCONNECTED)
            continue;
        least = fmin(least, (double)sent_bytes[i]);
        most = fmax(most, (double)sent_bytes[i]);
    }
    cr_expect_gt(total / 3, 0.85 * LIMIT_BYTES_PER_S, "%.0f bytes a second", total / 3);
    cr_expect_gt(least, 0.8 * most, "one has %.0f bytes, and another %.0f", least, most);
    expect_limit_to_have_held();
}

Test(egress, is_never_exceeded_and_is_shared_evenly)
{
    add_heavy(10, 0);
    add_heavy(10, 1);
    expect_full_use_and_even_shares();
    cr_assert_gt(rig_counter(rig, COUNTER_EGRESS_WAITS), 0);
}

Test(egress_by_default, is_nine_tenths_of_the_link, .init = start_by_link_speed, .fini = calls_stop)
{
    add_heavy(10, 0);
    add_heavy(10, 1);
    expect_full_use_and_even_shares();
}

Test(egress, is_shared_evenly_between_shards_with_few_and_with_many)
{
    add_heavy(15, 0);
    add_heavy(5, 1);
    expect_full_use_and_even_shares();
}

Test(egress, is_used_in_full_when_one_shard_has_nearly_all_connections)
{
    add_heavy(10, 0);
    expect_full_use_and_even_shares();
}

Test(egress, that_leavers_free_goes_to_those_who_stay)
{
    add_heavy(10, 0);
    add_heavy(10, 1);
    play(3 * SECOND);
    for (uint32_t i = 5; i < 19; i++)
        throng_client_disconnect(rig->players[i].client);
    expect_full_use_and_even_shares();
}

Test(egress, below_the_limit_costs_nobody_anything)
{
    add_heavy(2, 0);
    add_heavy(1, 1);
    play(SECOND);
    uint64_t before = rig->players[2].wire_bytes_down;
    play(3 * SECOND);
    cr_assert_gt((double)(rig->players[2].wire_bytes_down - before) / 3,
                 0.95 * rig->options.model.rate_bytes_per_s);
}

/* A capped connection saves for two ticks at most, so a pass takes little longer than that. */
Test(egress, heavy_clients_do_not_starve_light_ones)
{
    add_heavy(10, 0);
    add_heavy(10, 1);
    play(3 * SECOND);
    ann->event_count = 0;
    for (int frame = 0; frame < 3 * SECOND; frame++) {
        play(1);
        cr_assert_geq(game_seen(ann, clock_actor, HEALTH) + 5, step);
    }
    cr_assert_geq(ann->event_count, 3 * SECOND / 2, "%u updates", ann->event_count);
}

Test(egress, holds_up_no_join_and_no_call_from_a_client)
{
    add_heavy(25, 0);
    add_heavy(25, 1);
    play(3 * SECOND);
    backlog.most_bytes = 0; /* so many handshakes at once were not held back */
    struct player *newcomer = rig_dial(rig, 1), *heavy = &rig->players[2];
    play(3);
    cr_assert_eq(throng_client_state(newcomer->client), THRONG_CLIENT_CONNECTED);

    /* More than can be under way at once, so each part waits for the ack of the one before. */
    for (uint32_t number = 0; number < 2; number++)
        cr_assert_eq(try_up(heavy, game_replica(heavy, loads[0]),
                            (struct call){SERVER_RELIABLE, number, .size = 20000}),
                     THRONG_OK);
    play(SECOND);
    expect_calls(&simulation, 0, 2);
    expect_limit_to_have_held();
}
