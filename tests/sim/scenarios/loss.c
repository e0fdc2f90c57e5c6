/* Faults that other replication systems shipped: values under loss, reordering and long idleness.
 */
#include "tests/sim/rig/rules.h"

static throng_actor actor;

static void start(void)
{
    rules_start();
    actor = game_spawn(rig, plain, 10, 0);
    game_frames(rig, 5);
}

TestSuite(scenarios_of_loss, .init = start, .fini = rules_stop);

static double x_seen(const struct throng_replica *replica)
{
    return throng_replica_get(replica, POSITION).as.vector[0];
}

Test(scenarios_of_loss, last_change_lost)
{
    for (uint32_t gap = 0; gap < 8; gap++) {
        game_set(rig, actor, HEALTH, throng_uint(2 + gap));
        frame_without(&ann->down);
        cr_assert_neq(game_seen(ann, actor, HEALTH), 2 + gap);
        game_frames(rig, gap);
        game_move(rig, actor, 11 + gap, 0);
        expect_traffic_to_stop();
        cr_assert_eq(game_seen(ann, actor, HEALTH), 2 + gap);
        cr_assert_eq(x_seen(game_replica(ann, actor)), 11 + gap);
    }
}

Test(scenarios_of_loss, there_and_back)
{
    const double steps[] = {0.01, -0.04, 2.5, 100};
    for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
        ann->up.loss = 1;
        game_move(rig, actor, 10 + steps[i / 2], 0);
        rig_frame(rig);
        cr_assert_float_eq(x_seen(game_replica(ann, actor)), 10 + steps[i / 2], 1e-9);
        game_move(rig, actor, 10, 0);
        ann->down.loss = (double)(i % 2);
        rig_frame(rig);
        ann->up.loss = ann->down.loss = 0;
        expect_traffic_to_stop();
        cr_assert_eq(x_seen(game_replica(ann, actor)), 10);
    }
}

/* The actor's health is the number of its version, and this its place in each. */
static double x_of_version[512];
static uint64_t version, version_seen;

static void step(double x)
{
    x_of_version[++version] = x;
    game_move(rig, actor, x, 0);
    game_set(rig, actor, HEALTH, throng_uint(version));
}

static void expect_a_later_version(struct player *player, const struct throng_replica *replica)
{
    (void)player;
    uint64_t seen = throng_replica_get(replica, HEALTH).as.natural;
    cr_assert(seen > version_seen && seen <= version, "%lu after %lu", seen, version_seen);
    cr_assert_eq(x_seen(replica), x_of_version[seen]);
    version_seen = seen;
}

static void deliver_three_updates(const int order[3], int missing, int teleport)
{
    struct packet packets[3];
    for (int i = 0; i < 3; i++) {
        double x = x_of_version[version];
        step(i != teleport ? x + 0.25 : x > 0 ? -120 : 120);
        frame_without(&ann->down);
        packets[i] = ann->last_down;
    }
    for (int i = 0; i < 6; i++) {
        if (order[i % 3] != missing)
            hand_over(ann, &packets[order[i % 3]]);
        rig_run_ms(rig, 1);
    }
    cr_assert_eq(version_seen, missing == 2 ? version - 1 : version);
    step(x_of_version[version] + 0.25);
    game_frames(rig, 3);
    cr_assert_eq(version_seen, version);
}

Test(scenarios_of_loss, wrong_baseline)
{
    const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    ann->inspect = expect_a_later_version;
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        for (int missing = -1; missing < 3; missing++)
            for (int teleport = 0; teleport < 3; teleport++)
                deliver_three_updates(orders[i], missing, teleport);
    expect_traffic_to_stop();
}

/* A busy actor fills a packet in each frame, at a thousand frames a second. */
static void idle_and_then_write(uint64_t first_frame, uint64_t first_us)
{
    const uint64_t idle_packets[] = {32767, 32769, 65536, 70000};
    struct rig_options options = rig_defaults();
    options.model.tick_hz = 1000;
    options.first_frame = first_frame;
    options.first_us = first_us;
    rules_start_with(options);
    game_view(bob, FAR, 0);
    throng_actor idle[COUNT_OF(idle_packets)], busy = game_spawn(rig, plain, 1, 0);
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        idle[i] = game_spawn(rig, plain, 1, 0);
    rig_frame(rig);

    uint64_t first_packet = ann->packets_down;
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        while (ann->packets_down - first_packet < idle_packets[i]) {
            game_set(rig, busy, HEALTH, throng_uint(ann->packets_down));
            rig_frame(rig);
        }
        game_move(rig, idle[i], 1.25, 0);
        rig_frame(rig);
        cr_assert_eq(x_seen(game_replica(ann, idle[i])), 1.25, "after %lu", idle_packets[i]);
    }
    cr_assert_eq(player_count_events(ann, SPAWNED), 5);
    cr_assert_eq(rig_counter(rig, COUNTER_PACKETS_LOST), 0);
    cr_assert_gt(throng_client_stats(ann->client).frame, first_frame + 69000);
    expect_traffic_to_stop();
    rules_stop();
}

Test(scenarios_of_time, long_uptime)
{
    idle_and_then_write(0, US_PER_S);
    idle_and_then_write(bit_at(32) - 100, UINT64_C(60) * 24 * 3600 * US_PER_S);
}
