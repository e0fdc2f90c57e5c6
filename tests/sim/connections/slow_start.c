/* A path that nothing is known of: its queue is short from the first packet, and it is soon used.
 */
#include "tests/sim/connections/paths.h"

TestSuite(slow_start, .init = paths_start, .fini = rules_stop);

static const uint32_t delays_ms[] = {0, DELAY_MS, 44, 75, 150};

static void start_again(uint32_t delay_ms)
{
    rules_stop();
    paths_start();
    ann->up.delay_ms = ann->down.delay_ms = delay_ms;
}

/* They are 15 s of the narrow link. */
static void add_fat_actors(void)
{
    for (int i = 0; i < 340; i++)
        fatten(game_spawn(rig, plain, 1, 0));
}

Test(slow_start, an_arena_client_behind_128_kbit_converges_with_a_short_queue)
{
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        start_again(delays_ms[i]);
        narrow(NARROW_BITS_PER_S, 2000);
        add_walkers(100);
        expect_short_queue_and_busy_link(15);
        expect_walkers_to_converge();
    }
}

Test(slow_start, the_queue_is_short_during_and_after_a_large_first_sync)
{
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        start_again(delays_ms[i]);
        narrow(NARROW_BITS_PER_S, 5000);
        add_walkers(100);
        add_fat_actors();
        expect_short_queue_and_busy_link(10);
        cr_assert_not(throng_client_is_synced(ann->client));
    }
    start_again(DELAY_MS);
    narrow(NARROW_BITS_PER_S, 5000);
    add_walkers(100);
    add_fat_actors();
    expect_short_queue_and_busy_link(65);
    cr_assert(throng_client_is_synced(ann->client));
    cr_assert_eq(throng_client_replica_count(ann->client), 440);
    expect_walkers_to_converge();
}

Test(slow_start, a_burst_after_a_quiet_spell_does_not_flood_the_link)
{
    narrow(NARROW_BITS_PER_S, 5000);
    add_walkers(10);
    walk(20 * SECOND);
    add_walkers(MOST_WALKERS - 10);
    expect_short_queue_and_busy_link(10);
    game_frames(rig, 20 * SECOND);
    expect_short_queue_and_busy_link(10);
}

Test(slow_start, bulk_values_keep_the_queue_short_too)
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
    expect_short_queue_and_busy_link(20);

    /* They are 25 s of the link, with their headers. */
    walk(20 * SECOND);
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        cr_assert_eq(blob_version(value_seen(ann, holders[i], 0)), i + 1);
}

/* A round trip ends with the tick that reads its ack. */
Test(slow_start, a_wide_path_has_the_full_rate_after_four_round_trips)
{
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        start_again(delays_ms[i]);
        add_walkers(100);
        add_fat_actors();
        AWAIT(throng_client_state(ann->client) == THRONG_CLIENT_CONNECTED);
        walk(4 * (2 * delays_ms[i] * SECOND / 1000 + 1));
        expect_rate(1, 0.95 * 8 * rig->options.model.rate_bytes_per_s);
        cr_assert_eq(rig_counter(rig, COUNTER_SLOWDOWNS), 0);
    }
}
