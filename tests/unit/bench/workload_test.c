/* The workloads are what docs/benchmarks.md says that they are. */
#include <math.h>

#include "bench/check/strip.h"
#include "tests/criterion.h"
#include "tests/unit/bench/play.h"

enum {
    CLIENTS = 1000,
    STEPS = 20,
};

static struct record *play(size_t index, uint64_t seed, uint32_t tick_hz)
{
    return play_workload(workload_at(index), CLIENTS, seed, tick_hz, STEPS);
}

static double mean_in_range(const struct record *record, uint32_t first, uint32_t count,
                            double range_m)
{
    struct strip strip = strip_make(record_pose(record, STEPS, first), count);
    double total = 0, range_cm = range_m * CM_PER_M;
    for (uint32_t player = 0; player < CLIENTS; player++) {
        const struct pose *eye = record_pose(record, STEPS, player);
        for (struct strip_run run = strip_near(&strip, eye, range_cm); run.at < run.end; run.at++)
            total += pose_is_within(&run.at->pose, eye, range_cm);
    }
    strip_free(&strip);
    return total / CLIENTS;
}

Test(workload, the_default_sizes_are_the_documented_ones)
{
    cr_assert_float_eq(arena_scene(workload_at(0)->clients).side_m, 2659, 0.5);
    cr_assert_eq(idle_scene(workload_at(1)->clients).props, 1000000);
}

Test(workload, a_client_of_idle_has_about_100_players_and_100_props_in_range)
{
    struct record *record = play(1, 1, 30);
    /* A square this small has much edge, where there are fewer players in range. */
    cr_assert_float_eq(mean_in_range(record, 0, CLIENTS, 150), 87, 5);
    cr_assert_float_eq(mean_in_range(record, CLIENTS, record->scene.props, 15), 98, 3);
    record_destroy(record);
}

Test(workload, players_walk_at_5_m_per_s_at_any_tick_rate_and_1_in_100_is_hurt)
{
    for (uint32_t tick_hz = 5; tick_hz <= 80; tick_hz *= 4) {
        struct record *record = play(0, 1, tick_hz);
        double walked_cm = 0, hurt = 0, strides = CLIENTS * (STEPS - 1);
        for (uint64_t step = 1; step < STEPS; step++) {
            for (uint32_t player = 0; player < CLIENTS; player++) {
                const struct pose *from = record_pose(record, step, player);
                const struct pose *to = record_pose(record, step + 1, player);
                walked_cm += hypot(to->x_cm - from->x_cm, to->y_cm - from->y_cm);
                hurt += to->health != from->health;
            }
        }
        cr_assert_float_eq(walked_cm / CM_PER_M / strides * tick_hz, 5, 0.05);
        cr_assert_float_eq(hurt / strides, 0.01, 0.003);
        record_destroy(record);
    }
}

Test(workload, the_seed_decides_the_world)
{
    struct record *records[] = {play(0, 7, 30), play(0, 7, 30), play(0, 8, 30)};
    for (uint32_t player = 0; player < CLIENTS; player++) {
        const struct pose *pose = record_pose(records[0], STEPS, player);
        cr_assert(pose_equal(pose, record_pose(records[1], STEPS, player)));
        cr_assert_not(pose_equal(pose, record_pose(records[2], STEPS, player)));
    }
    for (size_t i = 0; i < COUNT_OF(records); i++)
        record_destroy(records[i]);
}
