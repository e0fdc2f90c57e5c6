/* Round trips that are long by the shard's doing, or the client's, are no sign of a queue. */
#include "tests/sim/connections/paths.h"

TestSuite(lateness, .init = paths_start, .fini = rules_stop);

static void change_and_commit(uint32_t value)
{
    game_set(rig, walkers[0], HEALTH, throng_uint(value));
    rig_commit(rig);
}

static void expect_no_slowdown(void)
{
    cr_assert_eq(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    cr_assert_eq(rig_counter(rig, COUNTER_PACKETS_LOST), 0);
}

Test(lateness, acks_that_wait_for_a_stalled_shard_are_not_taken_for_a_queue)
{
    add_walkers(10);
    walk(2 * SECOND);
    for (uint32_t turn = 0; turn < 30; turn++) {
        change_and_commit(turn);
        rig_run_ms(rig, 1);
        rig->shards_stalled = true;
        rig_run_ms(rig, 200);
        rig->shards_stalled = false;
    }
    expect_no_slowdown();
}

/* Each pass is held up by a device whose ring is full, and a packet is as long in that ring. */
Test(lateness, the_wait_in_an_overloaded_port_is_not_taken_for_a_queue)
{
    add_walkers(10);
    walk(2 * SECOND);
    for (uint32_t turn = 0; turn < 30; turn++) {
        change_and_commit(turn);
        rig->ports[0].full = true;
        rig_run_ms(rig, 120);
        rig->ports[0].full = false;
        ann->down.delay_ms = DELAY_MS + 100;
        rig_run_ms(rig, 1);
    }
    expect_no_slowdown();
}

Test(lateness, a_late_shard_still_finds_a_narrow_link)
{
    add_walkers(MOST_WALKERS);
    walk(2 * SECOND);
    narrow(NARROW_BITS_PER_S, 10000);
    for (uint32_t turn = 0; turn < 150; turn++) {
        if (turn == 100)
            ann->down.longest_wait_us = 0;
        rig->shards_stalled = true;
        walk(2);
        rig->shards_stalled = false;
        walk(1);
    }
    cr_assert_lt(ann->down.longest_wait_us, 2UL * LONGEST_WAIT_MS * US_PER_MS, "%lu ms",
                 ann->down.longest_wait_us / US_PER_MS);
}

/* When acks are lost and nothing new is sent, the repeated ack looks like a long round trip. */
Test(lateness, an_ack_that_had_to_be_repeated_is_not_taken_for_a_queue)
{
    add_walkers(10);
    walk(2 * SECOND);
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

/* As a client looks that stops for a while, and then works through what has piled up. */
Test(lateness, the_rate_is_back_a_second_after_a_stall_that_looked_like_a_queue)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    for (uint32_t frame = 0; frame < SECOND / 2; frame++) {
        ann->down.delay_ms += 10;
        walk(1);
    }
    walk(SECOND / 4);
    cr_assert_gt(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    ann->down.delay_ms = DELAY_MS;
    walk(SECOND);
    expect_rate(1, 0.9 * full);
}

/* Her probes are single packets, and some of them are lost. */
Test(lateness, the_rate_is_soon_back_for_a_client_with_little_to_send_on_a_lossy_link)
{
    add_walkers(100);
    double full = walkers_demand();
    ann->down.loss = ann->up.loss = 0.05;
    for (int stall = 0; stall < 30; stall++) {
        uint64_t slowdowns = rig_counter(rig, COUNTER_SLOWDOWNS);
        for (; ann->down.delay_ms < DELAY_MS + 300; ann->down.delay_ms += 20)
            walk(1);
        for (; ann->down.delay_ms > DELAY_MS; ann->down.delay_ms -= 30)
            walk(1);
        cr_assert_gt(rig_counter(rig, COUNTER_SLOWDOWNS), slowdowns);
        walk(5 * SECOND / 2);
        expect_rate(1, 0.9 * full);
    }
}
