/* What the interpolation buffer makes of rests, stops, slow rates, losses and teleports. */
#include <math.h>

#include "tests/sim/rig/game.h"

enum {
    PLACE,
    HEADING,
    ATTITUDE,
    AIM,
    FUEL,
    JUMPS,
    TICK_US = US_PER_S / 30,
    TRUTH_TICKS = 256,
};
#define STRIDE_M 0.2

static const struct throng_property_spec properties[] = {
    [PLACE] = {"place", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 0.001},
    [HEADING] = {"heading", .type = THRONG_TYPE_ANGLE},
    [ATTITUDE] = {"attitude", .type = THRONG_TYPE_QUAT},
    [AIM] = {"aim", .type = THRONG_TYPE_NORMAL},
    [FUEL] = {"fuel", THRONG_TYPE_FLOAT, .precision = 0.01, .max = 100},
    [JUMPS] = {"jumps", THRONG_TYPE_UINT8, .role = THRONG_ROLE_TELEPORTS},
};

static struct rig *rig;
static struct player *player;
static throng_actor actor;
static double x, truth[TRUTH_TICKS]; /* x, by tick */
static uint64_t first_us, ticks;

/* Of what has been drawn since a test last cleared it. */
static struct {
    double worst_error, longest_step, longest_step_back, farthest, last;
    unsigned between; /* positions in the middle of a teleport */
} seen;

static const struct throng_replica *replica(void)
{
    return game_replica(player, actor);
}

static void draw(struct rig *polled)
{
    (void)polled;
    uint64_t time_us =
        throng_client_render_time_us(player->client) - throng_replica_lag_us(replica());
    if (!replica() || time_us < first_us)
        return;
    double drawn = throng_replica_get_smooth(replica(), PLACE).as.vector[0];
    uint64_t tick = (time_us - first_us) / TICK_US;
    double from = truth[tick % TRUTH_TICKS], to = truth[(tick + 1) % TRUTH_TICKS];
    double part = (double)((time_us - first_us) % TICK_US) / TICK_US;
    seen.worst_error = fmax(seen.worst_error, fabs(from + (to - from) * part - drawn));
    seen.longest_step = fmax(seen.longest_step, drawn - seen.last);
    seen.longest_step_back = fmax(seen.longest_step_back, seen.last - drawn);
    seen.farthest = fmax(seen.farthest, drawn);
    seen.between += drawn > 20 && drawn < 80;
    seen.last = drawn;
}

static void forget(void)
{
    seen = (typeof(seen)){.last = seen.last};
}

static void walk(unsigned frames, double stride_m)
{
    while (frames--) {
        truth[ticks++ % TRUTH_TICKS] = x += stride_m;
        game_set(rig, actor, PLACE, throng_vec3(x, 0, 0));
        rig_frame(rig);
    }
}

static void start(struct throng_class_spec spec, double teleport_speed)
{
    rig = rig_create(rig_defaults());
    spec.properties = properties;
    spec.property_count = COUNT_OF(properties);
    actor = throng_server_spawn(rig->server, game_class(rig, spec), THRONG_NO_CLIENT);
    player = rig_dial_with(rig, 1,
                           (struct throng_client_options){.buffer_us = 100 * US_PER_MS,
                                                          .teleport_speed = teleport_speed});
    player->up.delay_ms = player->down.delay_ms = 40;
    game_view(player, 0, 0);
    first_us = rig->now.us;
    walk(60, 0);
    rig->taps.polled = draw;
}

static void start_plain(void)
{
    start((struct throng_class_spec){0}, 0);
}

static void stop(void)
{
    rig_destroy(rig);
    x = 0;
    ticks = 0;
    seen = (typeof(seen)){0};
}

Test(smooth_motion, an_actor_starts_and_stops_when_it_did, .init = start_plain, .fini = stop)
{
    static const unsigned rests[] = {60, 25, 9, 40};
    for (size_t i = 0; i < COUNT_OF(rests); i++) {
        walk(15, STRIDE_M);
        walk(rests[i], 0);
        cr_assert_leq(seen.farthest, x + 0.005, "it overshot");
    }
    cr_assert_eq(seen.last, throng_replica_get(replica(), PLACE).as.vector[0]);
    cr_assert_lt(seen.worst_error, STRIDE_M);
    cr_assert_lt(seen.longest_step, 0.03);
    cr_assert_lt(seen.longest_step_back, 0.03);
    cr_assert_eq(throng_replica_lag_us(replica()), 0);
}

Test(smooth_motion, a_slow_class_is_drawn_later_and_as_evenly)
{
    static const double rates_hz[] = {2, 10, 20, 30};
    for (size_t i = 0; i < COUNT_OF(rates_hz); i++) {
        start((struct throng_class_spec){.update_hz = rates_hz[i]}, 0);
        walk(90, STRIDE_M);
        cr_assert_lt(seen.longest_step, 0.03, "it jumps as it starts at %g Hz", rates_hz[i]);
        forget();
        walk(90, STRIDE_M);
        cr_assert_lt(seen.worst_error, 0.01, "at %g Hz", rates_hz[i]);
        cr_assert_float_eq(throng_replica_lag_us(replica()) / 1e6, fmax(1 / rates_hz[i] - 0.05, 0),
                           0.02);
        walk(60, 0);
        cr_assert_lt(seen.longest_step, 0.012, "%g at %g Hz", seen.longest_step, rates_hz[i]);
        cr_assert_leq(seen.farthest, x + STRIDE_M, "it overshot by %g at %g Hz", seen.farthest - x,
                      rates_hz[i]);
        stop();
    }
}

Test(smooth_motion, an_actor_crosses_bands_without_a_jump, .fini = stop)
{
    start((struct throng_class_spec){.bands = {{10, 10}, {30, 2}}}, 0);
    walk(240, STRIDE_M);
    cr_assert_gt(throng_replica_lag_us(replica()), 400 * US_PER_MS);
    cr_assert_lt(seen.longest_step_back, 0.03);
    game_view(player, 60, 0);
    walk(90, STRIDE_M / 2);
    cr_assert_eq(throng_replica_lag_us(replica()), 0);
    cr_assert_lt(seen.longest_step, 0.03);
}

Test(smooth_motion, motion_goes_on_across_a_loss_but_not_far, .init = start_plain, .fini = stop)
{
    walk(30, STRIDE_M);
    forget();
    player->down.loss = 1;
    walk(5, STRIDE_M);
    player->down.loss = 0;
    walk(10, STRIDE_M);
    cr_assert_lt(seen.worst_error, 0.01);

    double last_heard = x;
    player->down.loss = 1;
    walk(30, STRIDE_M);
    cr_assert_float_eq(seen.last, last_heard + 3 * STRIDE_M, 0.01);
}

static void expect_a_clean_jump(bool counted)
{
    walk(30, STRIDE_M);
    if (counted)
        cr_assert_eq(throng_server_teleport(rig->server, actor), THRONG_OK);
    player->down.loss = 1;
    walk(1, 90);
    player->down.loss = 0;
    walk(30, STRIDE_M);
    cr_assert_eq(seen.between, 0);
    cr_assert_gt(seen.last, 100);
    cr_assert_leq(seen.farthest, x);
}

Test(smooth_motion, a_teleport_survives_the_loss_of_its_packet, .init = start_plain, .fini = stop)
{
    expect_a_clean_jump(true);
}

Test(smooth_motion, too_high_a_speed_is_a_teleport, .fini = stop)
{
    start((struct throng_class_spec){0}, 50);
    expect_a_clean_jump(false);
}

Test(smooth_motion, turns_go_the_shorter_way, .init = start_plain, .fini = stop)
{
    double half = 50 * M_PI / 180;
    for (int side = -1; side <= 1; side += 2) {
        game_set(rig, actor, HEADING, throng_real(side * 20));
        game_set(rig, actor, ATTITUDE, throng_quat(0, 0, side * sin(half), cos(half)));
        game_set(rig, actor, AIM, throng_vec3(1, side, 0));
        game_set(rig, actor, FUEL, throng_real(50 + side * 40));
        walk(1, 0);
    }
    player->down.loss = 1;
    walk(6, 0);
    uint64_t end_us = throng_replica_time_us(replica()), time_us = end_us - TICK_US / 4;
    cr_assert_float_eq(throng_replica_get_at(replica(), HEADING, time_us).as.real, 10, 0.2);
    cr_assert_float_eq(throng_replica_get_at(replica(), FUEL, time_us).as.real, 70, 0.4);
    struct throng_value aim = throng_replica_get_at(replica(), AIM, time_us);
    cr_assert_float_eq(aim.as.vector[0], cos(M_PI / 8), 0.01);
    cr_assert_float_eq(aim.as.vector[1], sin(M_PI / 8), 0.01);
    struct throng_value attitude = throng_replica_get_at(replica(), ATTITUDE, time_us);
    cr_assert_float_eq(attitude.as.vector[2] / attitude.as.vector[3], tan(70 * M_PI / 180), 0.02);
    cr_assert_eq(throng_replica_get_at(replica(), FUEL, end_us + TICK_US).as.real, 100);
    cr_assert_eq(throng_replica_get_at(replica(), JUMPS, time_us).kind, THRONG_KIND_UINT);
    cr_assert_eq(throng_replica_get_at(replica(), 99, time_us).kind, THRONG_KIND_NONE);
}

Test(smooth_motion, senseless_options_are_refused)
{
    struct throng_error error;
    cr_assert_null(
        throng_client_create("", 0, &(struct throng_client_options){.buffer_us = 2000000}, &error));
    cr_assert_str_eq(error.message, "buffer_us is at most 1000000, not 2000000");
    cr_assert_null(
        throng_client_create("", 0, &(struct throng_client_options){.teleport_speed = -1}, &error));
    cr_assert_str_eq(error.message, "teleport_speed must be 0 or more, not -1");
}
