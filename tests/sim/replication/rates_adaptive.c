/* The rate of an actor that has not changed for a while. */
#include "tests/sim/rig/story.h"

TestSuite(adaptive_rate, .init = story_start, .fini = story_stop);

enum {
    ACTORS = 200,
    TICK_MS = 34,
};

static throng_actor actors[ACTORS];
static uint64_t health;

static void write_all(void)
{
    health++;
    for (size_t i = 0; i < ACTORS; i++)
        game_set(rig, actors[i], HEALTH, throng_uint(health));
}

static void force_all(void)
{
    for (size_t i = 0; i < ACTORS; i++)
        expect_ok(throng_server_force_update(rig->server, actors[i]));
}

static void spawn_all(struct throng_class_spec spec)
{
    const struct throng_class *cls = story_class(spec);
    game_view(bob, FAR, 0);
    for (size_t i = 0; i < ACTORS; i++)
        actors[i] = game_spawn(rig, cls, 1, 0);
    AWAIT(throng_client_replica_count(ann->client) == ACTORS);
}

static void idle_for(uint32_t frames)
{
    write_all();
    force_all();
    game_frames(rig, frames);
}

/* The actors' phases are spread, so the longest wait is about one period, and the mean half. */
static void expect_period(uint64_t period_ms)
{
    uint64_t start_us = rig->now.us, sum_ms = 0;
    ann->event_count = 0;
    write_all();
    AWAIT(ann->event_count == ACTORS);
    for (size_t i = 0; i < ACTORS; i++)
        sum_ms += (ann->events[i].at_us - start_us) / US_PER_MS;
    uint64_t longest_ms = (last_event(ann)->at_us - start_us) / US_PER_MS;
    cr_assert(longest_ms + TICK_MS >= period_ms * 9 / 10 && longest_ms <= period_ms + TICK_MS,
              "the longest wait was %lu ms, in a period of %lu", longest_ms, period_ms);
    cr_assert_float_eq((double)sum_ms / ACTORS, period_ms / 2.0, TICK_MS + period_ms / 10.0,
                       "the mean wait was %lu ms, in a period of %lu", sum_ms / ACTORS, period_ms);
}

Test(adaptive_rate, slides_from_2_s_without_a_change_to_2_hz_at_7_s)
{
    spawn_all((struct throng_class_spec){.adaptive = true});
    idle_for(2 * SECOND - 1);
    expect_period(0);
    idle_for(4 * SECOND + SECOND / 2);
    expect_period((1000 / 30 + 1000 / 2) / 2);
    idle_for(7 * SECOND);
    expect_period(1000 / 2);
    idle_for(15 * SECOND);
    expect_period(1000 / 2);
}

Test(adaptive_rate, slides_from_its_classs_rate_to_its_classs_least)
{
    spawn_all((struct throng_class_spec){.update_hz = 5, .adaptive = true, .min_update_hz = 1});
    idle_for(3 * SECOND);
    expect_period(200 + (1000 - 200) / 5);
    idle_for(7 * SECOND);
    expect_period(1000);
}

Test(adaptive_rate, is_back_at_its_full_rate_after_one_change)
{
    spawn_all((struct throng_class_spec){.adaptive = true});
    idle_for(7 * SECOND);
    expect_period(500);
    expect_period(0);
}

Test(adaptive_rate, does_not_hold_back_a_forced_update)
{
    spawn_all((struct throng_class_spec){.adaptive = true});
    idle_for(7 * SECOND);
    force_all();
    expect_period(0);
}

Test(adaptive_rate, is_off_by_default)
{
    spawn_all((struct throng_class_spec){0});
    idle_for(7 * SECOND);
    expect_period(0);
}
