#include "tests/sim/connections/paths.h"

#include <stdlib.h>

throng_actor walkers[MOST_WALKERS];
static uint32_t walker_count, step;

void paths_start(void)
{
    struct rig_options options = rig_defaults();
    options.model = model_defaults();
    rig = rig_create(options);
    plain = game_class(rig, (struct throng_class_spec){0});
    ann = rig_dial(rig, 1);
    ann->up.delay_ms = ann->down.delay_ms = DELAY_MS;
    game_view(ann, 0, 0);
    walker_count = step = 0;
}

void add_walkers(uint32_t count)
{
    for (; count; count--)
        walkers[walker_count++] = game_spawn(rig, plain, 0, 0);
}

double walk(uint32_t frames)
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

double walkers_demand(void)
{
    walk(2 * SECOND);
    return walk(2 * SECOND);
}

void narrow(uint32_t bits_per_s, uint32_t queue_ms)
{
    ann->down.bits_per_s = bits_per_s;
    ann->down.burst_bytes = queue_ms ? 1600 : 4000;
    ann->down.queue_ms = queue_ms;
}

void expect_short_queue_and_busy_link(uint32_t seconds)
{
    struct path *link = &ann->down;
    link->longest_wait_us = link->passed_bytes = link->dropped_bytes = 0;
    walk(seconds * SECOND);
    double used = (double)link->passed_bytes * 8 / seconds / link->bits_per_s;
    cr_expect_lt(link->longest_wait_us, LONGEST_WAIT_MS * US_PER_MS, "a packet waited for %lu ms",
                 link->longest_wait_us / US_PER_MS);
    cr_expect_gt(used, 0.7, "%.2f of the link is used", used);
}

void expect_walkers_to_converge(void)
{
    game_frames(rig, 3 * SECOND);
    for (uint32_t i = 0; i < walker_count; i++)
        cr_assert_eq(game_seen(ann, walkers[i], HEALTH), step - 1);
    expect_traffic_to_stop();
}

void expect_rate(uint32_t seconds, double least)
{
    double rate = walk(seconds * SECOND);
    cr_expect_geq(rate, least, "%.0f bit/s, not %.0f", rate, least);
}
