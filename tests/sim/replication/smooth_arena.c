/*
 * How far interpolated positions are from the truth, with arena's movement on a bad link. The
 * method is in docs/smoothing.md. SMOOTH_SECONDS makes a run longer, and has it print its figures.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/workload/walker.h"
#include "tests/sim/rig/rig.h"

enum {
    WALKERS = 300,
    WATCHERS = 4,
    CULL_M = 150,
    IN_RANGE = 100,
    TICK_US = US_PER_S / 30,
    LATEST_COMMIT_MS = 8,
    JITTER_MS = 20,
    BUFFER_US = 100 * US_PER_MS,
    DRAW_EVERY_MS = 7,
    SLOW_START_MS = 3000,
    PATH_TICKS = 64,
    WORST_MM = 2000,
};

static struct arena_run {
    struct rig *rig;
    struct dice dice;
    double side_m;
    struct walker walkers[WALKERS];
    throng_actor actors[WALKERS];
    uint64_t first_us, ticks;
    double paths[PATH_TICKS][WALKERS][3];
    uint64_t drawn, unborn, by_error_mm[WORST_MM + 1];
    double behind_us; /* summed over what is drawn */
} run;

static void step(void)
{
    for (size_t i = 0; i < WALKERS; i++) {
        struct walker *walker = &run.walkers[i];
        walker_step(walker, &run.dice, run.side_m, (double)TICK_US / US_PER_S);
        struct pose pose = walker_pose(walker);
        double *truth = run.paths[run.ticks % PATH_TICKS][i];
        truth[0] = walker->x_m;
        truth[1] = walker->y_m;
        truth[2] = pose.z_cm / 100.0;
        struct throng_value values[POSE_PROPERTIES] = {
            [POSE_POSITION] = throng_vec3(pose.x_cm / 100.0, pose.y_cm / 100.0, truth[2]),
            [POSE_YAW] = throng_real(pose.yaw * 360.0 / (1 << YAW_BITS)),
            [POSE_HEALTH] = throng_uint(pose.health)};
        for (int property = 0; property < POSE_PROPERTIES; property++)
            if (throng_server_set(run.rig->server, run.actors[i], property, values[property]))
                cr_assert_fail("%s", throng_server_error(run.rig->server));
    }
    /* The simulation's clock has an origin of its own, and is slow by 100 parts in a million. */
    uint64_t stamp_us = 777 + run.ticks * TICK_US - run.ticks * TICK_US / 10000;
    cr_assert_eq(throng_server_commit_at(run.rig->server, stamp_us), THRONG_OK);
    rig_carry_feed(run.rig);
    run.ticks++;
}

/* A tick's truth is of the moment at which it was due, whenever it was committed. */
static double error_m(const double *position, size_t walker, uint64_t time_us)
{
    uint64_t tick = (time_us - run.first_us) / TICK_US;
    assert(tick + 1 < run.ticks && run.ticks - tick <= PATH_TICKS);
    double part = (double)((time_us - run.first_us) % TICK_US) / TICK_US, squared = 0;
    const double *from = run.paths[tick % PATH_TICKS][walker];
    const double *to = run.paths[(tick + 1) % PATH_TICKS][walker];
    for (size_t i = 0; i < 3; i++)
        squared += pow(from[i] + (to[i] - from[i]) * part - position[i], 2);
    return sqrt(squared);
}

static void draw(const struct throng_client *client)
{
    uint64_t time_us = throng_client_render_time_us(client);
    uint64_t first_guid = throng_server_guid(run.rig->server, run.actors[0]);
    for (const struct throng_replica *at = NULL; (at = throng_client_next(client, at));) {
        if (time_us < throng_replica_spawn_time_us(at)) {
            run.unborn++;
            continue;
        }
        size_t walker = (throng_replica_guid(at) - first_guid) / 2;
        assert(walker < WALKERS);
        struct throng_value position = throng_replica_get_smooth(at, POSE_POSITION);
        run.by_error_mm[(size_t)fmin(ceil(error_m(position.as.vector, walker, time_us) * 1000),
                                     WORST_MM)]++;
        run.behind_us += (double)(run.rig->now.us - time_us);
        run.drawn++;
    }
}

static void add_watcher(uint64_t id, uint32_t one_way_ms)
{
    struct player *player =
        rig_dial_with(run.rig, id, (struct throng_client_options){.buffer_us = BUFFER_US});
    player->up = player->down =
        (struct path){.loss = 0.05, .delay_ms = one_way_ms - JITTER_MS / 2, .jitter_ms = JITTER_MS};
    player->clock_offset_us = (id + 1) * 987654321;
    player->clock_drift = id % 2 ? 200e-6 : -200e-6;
    cr_assert_eq(throng_server_view_actor(run.rig->server, id, run.actors[id]), THRONG_OK);
}

static void set_up(uint32_t one_way_ms, bool starts_slowly)
{
    struct rig_options options = rig_defaults();
    if (starts_slowly)
        options.model = model_defaults();
    run.rig = rig_create(options);
    run.dice = dice_from_seed(one_way_ms, DICE_PLAYERS);
    run.side_m = CULL_M * sqrt(M_PI * WALKERS / IN_RANGE);
    run.first_us = run.rig->now.us;
    const struct throng_class *cls = throng_server_add_class(
        run.rig->server, &(struct throng_class_spec){.path = "/Test/Walker",
                                                     .cull_distance = CULL_M,
                                                     .relevant_timeout_s = 1,
                                                     .properties = pose_properties,
                                                     .property_count = POSE_PROPERTIES});
    for (size_t i = 0; i < WALKERS; i++) {
        run.walkers[i] = walker_place(&run.dice, run.side_m);
        run.actors[i] = throng_server_spawn(run.rig->server, cls, THRONG_NO_CLIENT);
    }
    for (uint64_t id = 0; id < WATCHERS; id++)
        add_watcher(id, one_way_ms);
}

/* The least error that this share of the positions are within. */
static unsigned percentile_mm(double share)
{
    unsigned mm = 0;
    for (uint64_t within = run.by_error_mm[0]; (double)within < share * (double)run.drawn;)
        within += run.by_error_mm[++mm];
    return mm;
}

static void measure(uint32_t one_way_ms, bool starts_slowly)
{
    const char *asked = getenv("SMOOTH_SECONDS");
    uint64_t seconds = asked ? strtoull(asked, NULL, 10) : 12, late_us = 0;
    set_up(one_way_ms, starts_slowly);
    for (uint64_t ms = 0; ms < seconds * 1000; ms++) {
        if (run.rig->now.us >= run.first_us + run.ticks * TICK_US + late_us) {
            step();
            late_us = (uint64_t)rig_pick(run.rig, LATEST_COMMIT_MS + 1) * US_PER_MS;
        }
        rig_run_ms(run.rig, 1);
        for (size_t i = 0; i < WATCHERS && ms % DRAW_EVERY_MS == 0; i++)
            if (throng_client_is_synced(run.rig->players[i].client) &&
                (!starts_slowly || ms >= SLOW_START_MS))
                draw(run.rig->players[i].client);
    }
    double behind_ms = run.behind_us / (double)run.drawn / US_PER_MS;
    if (asked)
        printf(
            "%u ms each way%s: %lu positions (%lu not yet spawned), %.1f ms behind; mm: median %u, "
            "99%% %u, 99.9%% %u, 99.99%% %u, worst %u\n",
            one_way_ms, starts_slowly ? ", after a slow start" : "", run.drawn, run.unborn,
            behind_ms, percentile_mm(0.5), percentile_mm(0.99), percentile_mm(0.999),
            percentile_mm(0.9999), percentile_mm(1));
    cr_assert_gt(run.drawn, seconds * 1000 / DRAW_EVERY_MS * WATCHERS * IN_RANGE / 3);
    cr_assert_lt(run.unborn, run.drawn / 50);
    cr_assert_float_eq(behind_ms, one_way_ms + BUFFER_US / 1e3, LATEST_COMMIT_MS);
    cr_assert_leq(percentile_mm(0.999), 100);
    cr_assert_leq(percentile_mm(1), 500);
    rig_destroy(run.rig);
}

Test(smooth_arena, is_drawn_true_at_a_round_trip_of_150_ms)
{
    measure(75, false);
}

/* By default a client's rate starts too low for so many updates. */
Test(smooth_arena, is_drawn_true_once_a_slow_start_is_over)
{
    measure(75, true);
}

Test(smooth_arena, is_drawn_true_at_150_ms_each_way)
{
    measure(150, false);
}
