/* Split screens, and the weights that viewers give. */
#include "tests/sim/rig/rules.h"

TestSuite(viewers, .init = rules_start, .fini = rules_stop);

static void view_at(unsigned viewer, double x, double y, double yaw_degrees)
{
    expect_ok(throng_server_viewer_point(rig->server, ann->id, viewer, x, y, 0, yaw_degrees));
}

Test(viewers, each_of_four_brings_its_surroundings_and_none_brings_what_lies_between)
{
    throng_actor beside[THRONG_MAX_VIEWERS], between = game_spawn(rig, plain, 500, 0);
    for (unsigned i = 0; i < THRONG_MAX_VIEWERS; i++)
        beside[i] = game_spawn(rig, plain, 1000.0 * i, 149);
    game_frames(rig, REST_FRAMES);
    for (unsigned i = THRONG_MAX_VIEWERS - 1; i > 0; i--) {
        EXPECT_HOLDERS(beside[i], NOBODY);
        view_at(i, 1000.0 * i, 0, 0);
        rig_frame(rig);
        EXPECT_HOLDERS(beside[i], ANN);
    }
    EXPECT_HOLDERS(between, NOBODY);

    view_from(ann, 0, 0);
    view_from(ann, 2, 0);
    game_frames(rig, 6 * 30);
    const unsigned holders[] = {BOB, ANN, NOBODY, ANN};
    for (unsigned i = 0; i < THRONG_MAX_VIEWERS; i++)
        cr_assert_eq(holders_of(beside[i]), holders[i], "beside viewer %u", i);
}

Test(viewers, an_actor_that_several_see_travels_once)
{
    throng_actor actor = game_spawn(rig, plain, 10, 0);
    for (unsigned i = 1; i < THRONG_MAX_VIEWERS; i++)
        view_at(i, i, 0, 0);
    for (uint64_t frame = 1; frame <= 10; frame++) {
        game_set(rig, actor, HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    cr_assert_eq(game_seen(ann, actor, HEALTH), 10);
    cr_assert_eq(throng_client_stats(ann->client).records, 10);
}

Test(viewers, any_of_them_follows_its_target_and_stays_where_that_ended)
{
    throng_actor pawn = game_spawn(rig, personal, 1000, 0), rock = game_spawn(rig, plain, 2100, 0);
    view_from(ann, 3, pawn);
    game_frames(rig, REST_FRAMES);
    game_move(rig, pawn, 2000, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(rock, ANN);

    game_move(rig, pawn, 3000, 0);
    expect_ok(throng_server_destroy_actor(rig->server, pawn));
    rig_frame(rig);
    throng_actor grave = game_spawn(rig, plain, 3100, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(grave, ANN);
}

static throng_actor spawn_ranked(double priority, double x, double y)
{
    return game_spawn(rig, game_class(rig, (struct throng_class_spec){.priority = priority}), x, y);
}

/* Each spawn takes a packet, and Ann's budget has room for one packet at a time. */
static void expect_arrival_in_order(const throng_actor *order, size_t count)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 2000);
    for (size_t i = 0; i < count; i++)
        fatten(order[i]);
    game_frames(rig, 30 * (uint32_t)count);
    cr_assert_eq(ann->event_count, count);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(ann->events[i].guid, throng_server_guid(rig->server, order[i]), "place %zu",
                     i);
}

Test(viewers, an_actor_takes_the_highest_weight_that_any_of_them_gives)
{
    view_at(2, -100, 0, 0);
    throng_actor order[6];
    order[3] = spawn_ranked(2, 100, 0);   /* 2 × (0.4, 0.4), which as a sum would beat the next */
    order[2] = spawn_ranked(1, -3, 0);    /* 1, 0.4 */
    order[5] = spawn_ranked(1, -130, 0);  /* 0.2, 0.2 */
    order[1] = spawn_ranked(0.75, 10, 0); /* 0.75 × (2, 0.4) */
    order[0] = spawn_ranked(1, -50, 0);   /* 0.2, 2 */
    order[4] = spawn_ranked(1, -110, 0);  /* 0.2, 0.4 */
    expect_arrival_in_order(order, COUNT_OF(order));
}

Test(viewers, the_target_of_any_and_what_that_instigates_weigh_4_wherever_they_are)
{
    throng_actor order[5];
    order[4] = spawn_ranked(3, -3, 0);    /* 3 × 1 */
    order[3] = spawn_ranked(1, -100, 0);  /* 1 × 4 */
    order[2] = spawn_ranked(5, -3, 0);    /* 5 × 1 */
    order[1] = spawn_ranked(1.6, FAR, 0); /* 1.6 × 4 */
    order[0] = spawn_ranked(8, -3, 0);    /* 8 × 1 */
    view_from(ann, 1, order[1]);
    give_trait(order[3], THRONG_TRAIT_INSTIGATOR, order[1]);
    expect_arrival_in_order(order, COUNT_OF(order));
}

Test(viewers, a_passenger_looks_its_own_way_and_a_child_weighs_by_its_anchors_place)
{
    throng_actor order[5];
    order[4] = spawn_ranked(1, 0, -50);  /* behind and far: 0.2 */
    order[3] = spawn_ranked(2, 0, 10);   /* attached to that one: 2 × 0.2 */
    order[2] = spawn_ranked(1, 0, -3);   /* the vehicle, at the viewer's own place: 1 or 2 */
    order[1] = spawn_ranked(1.5, 0, 50); /* in sight: 1.5 × 2 */
    order[0] = spawn_ranked(1, FAR, 0);  /* the passenger: 4 */
    give_trait(order[3], THRONG_TRAIT_PARENT, order[4]);
    give_trait(order[0], THRONG_TRAIT_PARENT, order[2]);
    game_set(rig, order[0], YAW, throng_real(90));
    game_set(rig, order[2], YAW, throng_real(270));
    view_from(ann, 0, order[0]);
    expect_arrival_in_order(order, COUNT_OF(order));
}
