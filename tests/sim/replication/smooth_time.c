/* World time at both ends, the link's statistics, and the last input that took effect. */
#include <math.h>

#include "control/world/sequencer/timekeeper.h"
#include "tests/sim/rig/game.h"

enum {
    TICK_US = US_PER_S / 30
};

static struct rig *rig;
static throng_actor pawn;

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    (void)user, (void)lost, (void)data, (void)size;
    game_set(rig, pawn, 0, throng_uint(number));
    cr_assert_eq(throng_server_input_done(rig->server, pawn, client_id, number), THRONG_OK);
}

static void set_up(void)
{
    struct rig_options options = rig_defaults();
    options.callbacks.input = on_input;
    rig = rig_create(options);
}

static void tear_down(void)
{
    rig_destroy(rig);
}

TestSuite(smooth_time, .init = set_up, .fini = tear_down);

static struct player *dial_from_afar(uint64_t id, double loss_up, double loss_down)
{
    struct player *player = rig_dial(rig, id);
    player->up = (struct path){.loss = loss_up, .delay_ms = 65, .jitter_ms = 20};
    player->down = (struct path){.loss = loss_down, .delay_ms = 65, .jitter_ms = 20};
    player->clock_offset_us = 123456789;
    player->clock_drift = 500e-6;
    cr_assert_eq(rig_await(player), THRONG_DISCONNECT_NONE);
    return player;
}

Test(smooth_time, a_drifting_clock_follows_a_world_at_rest_and_never_jumps)
{
    struct player *player = dial_from_afar(1, 0.05, 0.05);
    rig_run_ms(rig, 2000);
    for (int ms = 0; ms < 60000; ms++) {
        uint64_t before_us = throng_client_time_us(player->client), now_us = rig->now.us;
        rig_run_ms(rig, 1);
        uint64_t time_us = throng_client_time_us(player->client);
        if (time_us - before_us < 930 || time_us - before_us > 1070 ||
            fabs((double)time_us - (double)now_us) > 8000)
            cr_assert_fail("at %lu it went from %lu to %lu", now_us, before_us, time_us);
    }
}

Test(smooth_time, a_client_measures_its_link_each_way)
{
    struct player *player = dial_from_afar(1, 0.2, 0.05);
    game_view(player, 0, 0);
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 0, 0);
    for (int frame = 0; frame < 900; frame++) {
        game_move(rig, actor, frame / 100.0, 0);
        rig_frame(rig);
    }
    struct throng_client_stats stats = throng_client_stats(player->client);
    cr_assert_float_eq((double)stats.round_trip_us, 150000, 6000);
    cr_assert_float_eq((double)stats.jitter_us, 7000, 3000); /* a third of the spread */
    cr_assert_float_eq(stats.loss_up, 0.2, 0.05);
    cr_assert_float_eq(stats.loss_down, 0.05, 0.025);
    cr_assert_float_eq((double)stats.packets_down_per_s, 28, 4);
    cr_assert_float_eq((double)stats.packets_up_per_s, 28, 4);
    cr_assert_float_eq((double)stats.bytes_down_per_s, 28 * 40, 200);
    cr_assert_float_eq((double)stats.bytes_up_per_s, 28 * 37, 200);
}

Test(smooth_time, an_update_has_the_time_of_its_stamp)
{
    struct player *player = game_join(rig, 1);
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 0, 0);
    uint64_t first_us = rig->now.us;
    for (uint64_t frame = 0; frame < 20; frame++) {
        uint64_t late_ms = frame * 7 % 12;
        rig_run_ms(rig, late_ms);
        game_move(rig, actor, (double)frame, 0);
        cr_assert_eq(throng_server_commit_at(rig->server, frame * 40000), THRONG_OK);
        rig_run_ms(rig, 40 - late_ms);
        cr_assert_eq(throng_replica_time_us(game_replica(player, actor)), first_us + frame * 40000);
    }
}

static void expect_inputs_to_return(struct player *player, uint64_t count)
{
    game_frames(rig, 20);
    cr_assert_not_null(game_replica(player, pawn));
    uint64_t done = 0;
    for (int frame = 0; frame < 100; frame++) {
        if (throng_client_last_input(player->client) < count)
            cr_assert_eq(throng_client_input(player->client, "", 0, NULL), THRONG_OK);
        done = throng_client_input_done(player->client, game_replica(player, pawn));
        cr_assert(frame >= 4 ? !done || done == game_seen(player, pawn, 0) : !done);
        rig_frame(rig);
    }
    cr_assert_eq(done, count);
}

Test(smooth_time, the_last_input_returns_with_its_effect_and_only_on_its_connection)
{
    static const struct throng_property_spec properties[] = {
        {"steps", .type = THRONG_TYPE_UINT32},
        {"input", THRONG_TYPE_UINT64, THRONG_CONDITION_OWNER_ONLY, .role = THRONG_ROLE_LAST_INPUT}};
    struct throng_class_spec spec = {.properties = properties, .property_count = 2};
    pawn = throng_server_spawn(rig->server, game_class(rig, spec), 1);
    cr_assert_eq(throng_server_input_done(rig->server, pawn, 1, 1), THRONG_NOT_FOUND);
    cr_assert_str_eq(throng_server_error(rig->server), "client 1 is not connected");
    cr_assert_eq(throng_server_teleport(rig->server, pawn), THRONG_NOT_FOUND);
    cr_assert_not_null(strstr(throng_server_error(rig->server), "a property with role teleports"));

    expect_inputs_to_return(dial_from_afar(1, 0.1, 0.1), 2);
    expect_inputs_to_return(dial_from_afar(1, 0.1, 0.1), 60);
}

/* The keeper of world time, alone ------------------------------------------------------------- */

static struct timekeeper keeper;

static uint64_t commit(uint32_t source, int64_t stamp_ms, uint64_t now_ms)
{
    struct commit_time time = {source, stamp_ms >= 0, (uint64_t)stamp_ms * US_PER_MS};
    timekeeper_note(&keeper, time, TICK_US, now_ms * US_PER_MS);
    return keeper.time_us / US_PER_MS;
}

Test(world_time, outlasts_pauses_and_sources_and_never_runs_back)
{
    cr_assert_eq(commit(1, -1, 1000), 1000, "without a stamp");
    cr_assert_eq(commit(1, 50, 1030), 1030);
    cr_assert_eq(commit(1, 80, 1069), 1060, "a late commit");
    cr_assert_eq(commit(2, -1, 1075), 1060, "an operator's edit");
    cr_assert_eq(commit(3, 9000, 1080), 1060, "a second simulation");
    cr_assert_eq(commit(1, 70, 1090), 1060, "a stamp that goes back");
    cr_assert_eq(commit(1, 110, 5000), 5000, "after a pause");
    cr_assert_eq(commit(1, 900, 5030), 5030, "a stamp that leaps");
    cr_assert_eq(commit(3, 0, 5200), 5200, "while the leader stalls");
    cr_assert_eq(commit(3, 900, 6100), 6100, "its successor");
    cr_assert_eq(commit(3, 930, 6139), 6130);
}

Test(world_time, catches_up_gently_with_a_simulation_that_fell_behind)
{
    uint64_t time_ms = commit(1, 0, 1000), now_ms = 1100;
    for (int64_t stamp_ms = 32; stamp_ms < 7000; stamp_ms += 32) {
        uint64_t before_ms = time_ms;
        time_ms = commit(1, stamp_ms, now_ms += 32);
        cr_assert(time_ms - before_ms == 32 || time_ms - before_ms == 33);
    }
    cr_assert_eq(time_ms, now_ms);
}
