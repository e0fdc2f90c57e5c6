/* An operator's bad network for one connection. */
#include "tests/sim/connections/inquiries.h"

static int impair(const struct player *player, struct impairment impairment)
{
    return (int)inquire_about(player, (struct inquiry){INQUIRY_IMPAIR, .impairment = impairment})
        ->outcome;
}

/* What is still held has yet to be accounted for. */
static void stop(void)
{
    for (uint32_t i = 0; i < rig->player_count; i++)
        world_kick(rig->world, rig->players[i].id);
    game_frames(rig, 5);
    rules_stop();
}

TestSuite(impairment, .init = paths_start, .fini = stop);

Test(impairment, a_delay_is_added_in_each_direction_and_taken_away_without_a_loss)
{
    add_walkers(20);
    walkers_demand();
    double before_us = card_of(ann).rtt_us;
    impair(ann, (struct impairment){.delay_us = 100 * US_PER_MS});
    walk(5 * SECOND);
    cr_assert_float_eq(card_of(ann).rtt_us, before_us + 200 * US_PER_MS, 10 * US_PER_MS);

    uint64_t lost = card_of(ann).packets_lost;
    impair(ann, (struct impairment){0});
    walk(5 * SECOND);
    cr_assert_float_eq(card_of(ann).rtt_us, before_us, 10 * US_PER_MS);
    cr_assert_eq(card_of(ann).packets_lost, lost);
    uint64_t held = rig_counter(rig, COUNTER_IMPAIRED);
    walk(SECOND);
    cr_assert_eq(rig_counter(rig, COUNTER_IMPAIRED), held);

    impair(ann, (struct impairment){.delay_us = 50 * US_PER_MS});
    walk(5 * SECOND);
    cr_assert_float_eq(card_of(ann).rtt_us, before_us + 100 * US_PER_MS, 10 * US_PER_MS);
}

Test(impairment, so_many_packets_are_lost_each_way_and_the_client_still_converges)
{
    add_walkers(20);
    walkers_demand();
    impair(ann, (struct impairment){0.1F, 10 * US_PER_MS, .jitter_us = 30 * US_PER_MS});
    double sent = (double)card_of(ann).packets_sent, passed = (double)ann->packets_down;
    walk(60 * SECOND);
    sent = (double)card_of(ann).packets_sent - sent;
    cr_assert_float_eq(((double)ann->packets_down - passed) / sent, 0.9, 0.03);
    double dropped = (double)rig_counter(rig, COUNTER_DROP_IMPAIRED);
    cr_assert_float_eq(dropped / (dropped + (double)rig_counter(rig, COUNTER_IMPAIRED)), 0.1, 0.03);
    cr_assert_eq(throng_client_stats(ann->client).packets_dropped, 0, "none came out of order");
    expect_walkers_to_converge();
}

Test(impairment, a_cap_is_a_bottleneck_that_the_rate_follows)
{
    add_walkers(MOST_WALKERS);
    walkers_demand();
    impair(ann, (struct impairment){.bytes_per_s = 16000});
    walk(SETTLING);
    double bytes_per_s = walk(10 * SECOND) / 8;
    cr_assert(bytes_per_s <= 16200 && bytes_per_s > 11000, "%.0f", bytes_per_s);
    cr_assert_lt(card_of(ann).path_bytes_per_s, 24000);
}

Test(impairment, one_too_many_is_refused_until_another_has_gone_and_that_one_is_told_why)
{
    for (uint64_t id = 2; id <= MOST_IMPAIRED + 1; id++)
        rig_dial(rig, id);
    game_frames(rig, SECOND);
    const struct impairment cut = {.loss = 1};
    for (size_t i = 0; i < MOST_IMPAIRED; i++)
        cr_assert_eq(impair(&rig->players[i], cut), REPLY_WHOLE);
    cr_assert_eq(impair(&rig->players[MOST_IMPAIRED], cut), REPLY_TOO_MANY_IMPAIRED);

    world_kick(rig->world, ann->id);
    game_frames(rig, 5);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_KICKED);
    cr_assert_eq(impair(&rig->players[MOST_IMPAIRED], cut), REPLY_WHOLE);
}
