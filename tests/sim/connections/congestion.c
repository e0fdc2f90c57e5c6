/* A path narrower than a connection's rate: the rate follows it, and its queue stays short. */
#include "tests/sim/connections/paths.h"

TestSuite(congestion, .init = paths_start, .fini = rules_stop);

/* For long enough that a queue which is taken for the path's own delay would grow. */
Test(congestion, a_link_that_narrows_to_128_kbit_soon_has_a_short_queue_again)
{
    add_walkers(100);
    cr_assert_gt(walkers_demand(), 1.1 * NARROW_BITS_PER_S);
    narrow(NARROW_BITS_PER_S, 2000);
    walk(SETTLING);
    expect_short_queue_and_busy_link(120);
    cr_assert_gt(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    expect_walkers_to_converge();
}

Test(congestion, the_rate_recovers_when_the_link_does)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    narrow(NARROW_BITS_PER_S, 2000);
    walk(SETTLING);
    expect_short_queue_and_busy_link(10);
    narrow(0, 0);
    walk(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, the_rate_recovers_after_an_outage)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    ann->up.loss = ann->down.loss = 1;
    walk(5 * SECOND);
    ann->up.loss = ann->down.loss = 0;
    walk(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, a_client_that_roams_to_a_better_link_gets_its_rate_back)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    narrow(NARROW_BITS_PER_S, 2000);
    walk(2 * SETTLING);
    rig_change_host(ann, 0);
    ann->up = ann->down = (struct path){.delay_ms = 120};
    walk(10 * SECOND);
    expect_rate(2, 0.95 * full);
}

Test(congestion, a_policer_without_a_queue_is_not_overrun)
{
    add_walkers(MOST_WALKERS);
    cr_assert_gt(walkers_demand(), 4 * NARROW_BITS_PER_S);
    narrow(NARROW_BITS_PER_S, 0);
    walk(2 * SETTLING);
    expect_short_queue_and_busy_link(30);
    double lost = (double)ann->down.dropped_bytes /
                  (double)(ann->down.dropped_bytes + ann->down.passed_bytes);
    cr_expect_lt(lost, 1.5 * rig->options.model.loss_tolerance, "%.2f is lost", lost);
    expect_walkers_to_converge();
}

Test(congestion, a_probe_that_was_out_at_a_cut_for_loss_does_not_end_the_pause)
{
    ann->up.delay_ms = ann->down.delay_ms = 44;
    add_walkers(MOST_WALKERS);
    walkers_demand();
    narrow(80000, 0);
    walk(2 * SETTLING);
    expect_short_queue_and_busy_link(60);
    double lost = (double)ann->down.dropped_bytes /
                  (double)(ann->down.dropped_bytes + ann->down.passed_bytes);
    cr_expect_lt(lost, 0.35, "%.2f is lost", lost);
}

Test(congestion, probes_of_one_packet_do_not_overfill_a_narrow_link)
{
    for (uint32_t walker_count = 100; walker_count <= 150; walker_count += 25) {
        rules_stop();
        paths_start();
        ann->up.delay_ms = ann->down.delay_ms = 44;
        add_walkers(walker_count);
        walkers_demand();
        narrow(NARROW_BITS_PER_S, 2000);
        walk(2 * SETTLING);
        expect_short_queue_and_busy_link(30);
    }
}

Test(congestion, random_loss_of_a_tenth_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    ann->up.loss = ann->down.loss = 0.1;
    for (int i = 0; i < 6; i++)
        expect_rate(10, 0.8 * full);
}

Test(congestion, a_jittery_way_back_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    ann->up.jitter_ms = 80;
    for (int i = 0; i < 3; i++)
        expect_rate(10, 0.8 * full);
}

Test(congestion, a_route_that_becomes_longer_does_not_collapse_the_rate)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    ann->up.delay_ms = ann->down.delay_ms = DELAY_MS + 75;
    expect_rate(15, 0.4 * full);
    expect_rate(15, 0.9 * full);
}

Test(congestion, the_rate_recovers_on_a_route_that_has_become_a_little_longer)
{
    add_walkers(MOST_WALKERS);
    double full = walkers_demand();
    narrow(NARROW_BITS_PER_S, 2000);
    walk(SETTLING);
    narrow(0, 0);
    ann->down.delay_ms = DELAY_MS + 40;
    walk(6 * SECOND);
    expect_rate(2, 0.9 * full);
}

/* Between its stops it gets through a little of its socket, and so acks ever older packets. */
Test(congestion, a_client_that_hitches_keeps_its_rate)
{
    add_walkers(100);
    double full = walkers_demand();
    for (int hitch = 0; hitch < 5; hitch++) {
        for (uint32_t frame = 0; frame < 32; frame++) {
            uint32_t read_in = (uint32_t)min_u64((frame / 2 + 1) * 8, 32);
            ann->down.delay_ms = DELAY_MS + (read_in - frame) * 1000 / SECOND;
            ann->up.loss = frame % 8 < 2 ? 0 : 1;
            walk(1);
        }
        ann->up.loss = 0;
        ann->down.delay_ms = DELAY_MS;
        walk(2 * SECOND);
    }
    cr_expect_eq(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    expect_rate(1, 0.9 * full);
}

Test(congestion, a_client_that_is_always_slow_to_answer_is_still_slowed_down)
{
    add_walkers(MOST_WALKERS);
    walkers_demand();
    narrow(NARROW_BITS_PER_S, 2000);
    for (uint32_t frame = 0; frame < 30 * SECOND; frame++) {
        if (frame == 20 * SECOND)
            ann->down.longest_wait_us = ann->down.dropped_bytes = 0;
        ann->up.loss = frame % 6 ? 1 : 0;
        walk(1);
    }
    cr_expect_eq(ann->down.dropped_bytes, 0);
    cr_expect_lt(ann->down.longest_wait_us, US_PER_S, "%lu us", ann->down.longest_wait_us);
}

Test(congestion, a_client_is_told_while_its_state_does_not_fit)
{
    add_walkers(MOST_WALKERS);
    walkers_demand();
    uint64_t at_start = throng_client_stats(ann->client).saturations;
    cr_assert_gt(at_start, 0);
    walk(SECOND);
    cr_assert_eq(throng_client_stats(ann->client).saturations, at_start);
    narrow(NARROW_BITS_PER_S, 2000);
    walk(SETTLING);
    cr_assert_gt(throng_client_stats(ann->client).saturations, at_start + 10);
}
