/* A path narrower than a connection's rate: the rate follows it, and its queue stays short. */
#include <stdlib.h>

#include "tests/sim/story.h"

enum {
    NARROW_BITS_PER_S = 128000,
    LONGEST_WAIT_MS = 200,
    SETTLING = 5 * SECOND, /* in frames: to notice a bottleneck, and to drain what that took */
    DELAY_MS = 20,
    MOST_WALKERS = 400,
};

static throng_actor walkers[MOST_WALKERS];
static uint32_t walker_count, step;

static void start(void)
{
    rig = rig_create(rig_defaults());
    plain = game_class(rig, (struct throng_class_spec){0});
    ann = rig_dial(rig, 1);
    ann->up.delay_ms = ann->down.delay_ms = DELAY_MS;
    game_view(ann, 0, 0);
}

TestSuite(congestion, .init = start, .fini = rules_stop);

/* As in the arena workload, a hundred make about a packet of 700 bytes a tick. */
static void add_walkers(uint32_t count)
{
    for (; count; count--)
        walkers[walker_count++] = game_spawn(rig, plain, 0, 0);
}

/* Returns the bits a second that were sent toward Ann meanwhile. */
static double play(uint32_t frames)
{
    uint64_t before = ann->wire_bytes_down;
    for (uint32_t frame = 0; frame < frames; frame++, step++) {
        for (uint32_t i = 0; i < walker_count; i++) {
            double along = abs((int)((step + 7 * i) % 600) - 300) * 0.2;
            game_move(rig, walkers[i], along - i % 50, along - i % 37);
            game_set(rig, walkers[i], YAW, throng_real((step + i) * 5 % 360));
            game_set(rig, walkers[i], HEALTH, throng_uint(step));
        }
        rig_frame(rig);
        ann->event_count = 0;
    }
    return (double)(ann->wire_bytes_down - before) * 8 * SECOND / frames;
}

/* What the walkers take of a clean path. */
static double demand(void)
{
    play(2 * SECOND);
    return play(2 * SECOND);
}

static void narrow(uint32_t bits_per_s, uint32_t queue_ms)
{
    ann->down.bits_per_s = bits_per_s;
    ann->down.burst_bytes = queue_ms ? 1600 : 4000;
    ann->down.queue_ms = queue_ms;
}

static void expect_short_queue_and_busy_link(uint32_t seconds)
{
    struct path *link = &ann->down;
    link->longest_wait_us = link->passed_bytes = link->dropped_bytes = 0;
    play(seconds * SECOND);
    double used = (double)link->passed_bytes * 8 / seconds / link->bits_per_s;
    cr_expect_lt(link->longest_wait_us, LONGEST_WAIT_MS * US_PER_MS, "a packet waited for %lu ms",
                 link->longest_wait_us / US_PER_MS);
    cr_expect_gt(used, 0.7, "%.2f of the link is used", used);
}

static void expect_convergence(void)
{
    game_frames(rig, 3 * SECOND);
    for (uint32_t i = 0; i < walker_count; i++)
        cr_assert_eq(game_seen(ann, walkers[i], HEALTH), step - 1);
    expect_traffic_to_stop();
}

static void expect_rate(uint32_t seconds, double least)
{
    double rate = play(seconds * SECOND);
    cr_expect_geq(rate, least, "%.0f bit/s, not %.0f", rate, least);
}

/* For long enough that a queue which is taken for the path's own delay would grow. */
Test(congestion, an_arena_client_behind_128_kbit_converges_with_a_short_queue)
{
    add_walkers(100);
    cr_assert_gt(demand(), 1.1 * NARROW_BITS_PER_S);
    narrow(NARROW_BITS_PER_S, 2000);
    play(SETTLING);
    expect_short_queue_and_busy_link(120);
    cr_assert_gt(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    expect_convergence();
}

/* It never sees the path empty but in its handshake, and the sync alone is 15 s of the link. */
Test(congestion, the_queue_is_short_during_and_after_a_large_first_sync)
{
    narrow(NARROW_BITS_PER_S, 5000);
    add_walkers(100);
    for (int i = 0; i < 340; i++)
        fatten(game_spawn(rig, plain, 1, 0));
    play(SETTLING);
    cr_assert_not(throng_client_is_synced(ann->client));
    expect_short_queue_and_busy_link(60);
    cr_assert(throng_client_is_synced(ann->client));
    cr_assert_eq(throng_client_replica_count(ann->client), 440);
    expect_convergence();
}

Test(congestion, a_burst_after_a_quiet_spell_does_not_flood_the_link)
{
    narrow(NARROW_BITS_PER_S, 5000);
    add_walkers(MOST_WALKERS);
    play(2 * SETTLING);
    game_frames(rig, 20 * SECOND);
    play(SETTLING);
    expect_short_queue_and_busy_link(10);
}

Test(congestion, the_rate_recovers_when_the_link_does)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    narrow(NARROW_BITS_PER_S, 2000);
    play(SETTLING);
    expect_short_queue_and_busy_link(10);
    narrow(0, 0);
    play(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, the_rate_recovers_after_an_outage)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    ann->up.loss = ann->down.loss = 1;
    play(5 * SECOND);
    ann->up.loss = ann->down.loss = 0;
    play(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, a_client_that_roams_to_a_better_link_gets_its_rate_back)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    narrow(NARROW_BITS_PER_S, 2000);
    play(2 * SETTLING);
    rig_change_host(ann, 0);
    ann->up = ann->down = (struct path){.delay_ms = 120};
    play(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, a_policer_without_a_queue_is_not_overrun)
{
    add_walkers(MOST_WALKERS);
    cr_assert_gt(demand(), 4 * NARROW_BITS_PER_S);
    narrow(NARROW_BITS_PER_S, 0);
    play(2 * SETTLING);
    expect_short_queue_and_busy_link(30);
    double lost = (double)ann->down.dropped_bytes /
                  (double)(ann->down.dropped_bytes + ann->down.passed_bytes);
    cr_expect_lt(lost, 1.5 * rig->options.model.loss_tolerance, "%.2f is lost", lost);
    expect_convergence();
}

Test(congestion, random_loss_of_a_tenth_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    ann->up.loss = ann->down.loss = 0.1;
    for (int i = 0; i < 6; i++)
        expect_rate(10, 0.8 * full);
}

/* When acks are lost and nothing new is sent, the repeated ack looks like a long round trip. */
Test(congestion, an_ack_that_had_to_be_repeated_is_not_taken_for_a_queue)
{
    add_walkers(10);
    play(2 * SECOND);
    /* A little longer each time, so that the timeout keeps up. Inputs carry the repeats. */
    for (uint32_t lost_ms = 20; lost_ms <= 160; lost_ms += 10) {
        game_set(rig, walkers[0], HEALTH, throng_uint(lost_ms));
        rig_commit(rig);
        for (uint32_t ms = 0; ms < 500; ms += 10) {
            ann->up.loss = ms < lost_ms;
            expect_ok(throng_client_input(ann->client, "", 1, NULL));
            rig_run_ms(rig, 10);
        }
    }
    cr_assert_eq(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
}

Test(congestion, a_jittery_way_back_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    ann->up.jitter_ms = 80;
    for (int i = 0; i < 3; i++)
        expect_rate(10, 0.8 * full);
}

Test(congestion, a_route_that_becomes_longer_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    ann->up.delay_ms = ann->down.delay_ms = DELAY_MS + 75;
    expect_rate(15, 0.4 * full);
    expect_rate(15, 0.9 * full);
}

Test(congestion, the_rate_recovers_on_a_route_that_has_become_a_little_longer)
{
    add_walkers(MOST_WALKERS);
    double full = demand();
    narrow(NARROW_BITS_PER_S, 2000);
    play(SETTLING);
    narrow(0, 0);
    ann->down.delay_ms = DELAY_MS + 40;
    play(6 * SECOND);
    expect_rate(2, 0.9 * full);
}

Test(congestion, bulk_values_keep_the_queue_short_too)
{
    static const struct throng_property_spec blob = {"blob", THRONG_TYPE_BYTES,
                                                     .max_bytes = MAX_VALUE_BYTES};
    const struct throng_class *cls =
        game_class(rig, (struct throng_class_spec){
                            .properties = &blob, .property_count = 1, .always_relevant = true});
    throng_actor holders[6];
    narrow(NARROW_BITS_PER_S, 5000);
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        holders[i] = throng_server_spawn(rig->server, cls, THRONG_NO_CLIENT);
        game_set(rig, holders[i], 0, blob_of((uint8_t)(i + 1), 60000));
    }
    play(SETTLING);
    expect_short_queue_and_busy_link(15);

    /* They are 25 s of the link, with their headers. */
    play(20 * SECOND);
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        cr_assert_eq(blob_version(value_seen(ann, holders[i], 0)), i + 1);
}
