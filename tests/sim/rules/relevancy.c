/* Who gets which actor, and when. */
#include "tests/sim/rig/game.h"

static struct rig *rig;
static struct player *player;

static void set_up(void)
{
    rig = rig_create(rig_defaults());
    player = game_join(rig, 7);
}

static void tear_down(void)
{
    rig_destroy(rig);
}

TestSuite(relevancy, .init = set_up, .fini = tear_down);

static const char *why(throng_actor actor)
{
    return world_explain(rig->world, player->id, throng_server_guid(rig->server, actor)).name;
}

Test(relevancy, cull_distance_is_150_in_three_dimensions)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    throng_actor edge = game_spawn(rig, cls, -90, 120), beyond = game_spawn(rig, cls, -90, 120.02);
    throng_actor above = game_spawn(rig, cls, 0, 0);
    game_set(rig, above, POSITION, throng_vec3(100, 0, 120));
    rig_frame(rig);

    cr_assert_not_null(game_replica(player, edge));
    cr_assert_eq(throng_client_replica_count(player->client), 1);
    cr_assert_str_eq(why(edge), "in_range");
    cr_assert_str_eq(why(beyond), "out_of_range");
    cr_assert_str_eq(why(above), "out_of_range");
}

Test(relevancy, each_class_has_its_own_cull_distance)
{
    const double distances[] = {0.5, 15, 16, 17, 1000, 1e6};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        const struct throng_class *cls =
            game_class(rig, (struct throng_class_spec){.cull_distance = distances[i]});
        throng_actor inside = game_spawn(rig, cls, 0, -0.98 * distances[i]);
        throng_actor outside = game_spawn(rig, cls, 1.02 * distances[i], 0);
        rig_frame(rig);
        cr_assert_not_null(game_replica(player, inside), "%g", distances[i]);
        cr_assert_null(game_replica(player, outside), "%g", distances[i]);
    }
}

Test(relevancy, without_a_view_a_client_gets_the_always_relevant_and_its_own)
{
    const struct throng_class *plain = game_class(rig, (struct throng_class_spec){0});
    throng_actor global = game_spawn(
        rig, game_class(rig, (struct throng_class_spec){.always_relevant = true}), 9e5, 0);
    throng_actor own = game_spawn(rig, plain, 9e5, 0), other = game_spawn(rig, plain, 0, 0);
    throng_server_set_owner(rig->server, own, player->id);
    throng_server_view_actor(rig->server, player->id, 0);
    rig_frame(rig);

    cr_assert_not_null(game_replica(player, global));
    cr_assert_not_null(game_replica(player, own));
    cr_assert_null(game_replica(player, other));
    cr_assert_str_eq(why(global), "always_relevant");
    cr_assert_str_eq(why(own), "owned");
    cr_assert_str_eq(why(other), "no_view");
}

Test(relevancy, an_actor_without_a_location_goes_to_its_owner_alone)
{
    struct throng_property_spec score = {"score", .type = THRONG_TYPE_UINT8};
    const struct throng_class *cls =
        game_class(rig, (struct throng_class_spec){.properties = &score, .property_count = 1});
    throng_actor own = throng_server_spawn(rig->server, cls, player->id);
    throng_actor other = throng_server_spawn(rig->server, cls, 8);
    rig_frame(rig);

    cr_assert_not_null(game_replica(player, own));
    cr_assert_null(game_replica(player, other));
    cr_assert_str_eq(why(other), "no_location");
}

Test(relevancy, losing_an_entitlement_closes_the_channel_in_that_frame)
{
    throng_actor private = game_spawn(
        rig, game_class(rig, (struct throng_class_spec){.only_relevant_to_owner = true}), 1, 0);
    throng_actor far = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 900, 0);
    throng_server_set_owner(rig->server, private, player->id);
    throng_server_set_owner(rig->server, far, player->id);
    game_frames(rig, 5);
    cr_assert_eq(throng_client_replica_count(player->client), 2);

    throng_server_set_owner(rig->server, private, 8);
    throng_server_set_owner(rig->server, far, THRONG_NO_CLIENT);
    game_set(rig, private, HEALTH, throng_uint(1));
    rig_frame(rig);
    cr_assert_eq(throng_client_replica_count(player->client), 0);
    cr_assert_eq(player_count_events(player, UPDATED), 0);
    cr_assert_eq(last_event(player)->reason, THRONG_DESPAWN_IRRELEVANT);
    cr_assert_str_eq(why(private), "only_relevant_to_owner");
}

Test(relevancy, a_view_target_is_relevant_and_its_place_outlives_it)
{
    throng_actor camera = game_spawn(
        rig, game_class(rig, (struct throng_class_spec){.only_relevant_to_owner = true}), 5000, 0);
    const struct throng_class *plain = game_class(rig, (struct throng_class_spec){0});
    throng_server_view_actor(rig->server, player->id, camera);
    rig_frame(rig);
    cr_assert_not_null(game_replica(player, camera));
    cr_assert_str_eq(why(camera), "view_target");

    throng_server_destroy_actor(rig->server, camera);
    rig_frame(rig);
    cr_assert_eq(last_event(player)->reason, THRONG_DESPAWN_DESTROYED);
    throng_actor beside = game_spawn(rig, plain, 5010, 0);
    rig_frame(rig);
    cr_assert_not_null(game_replica(player, beside));
}

Test(relevancy, a_spawn_or_a_teleport_is_noticed_at_once_on_any_phase)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    for (int phase = 0; phase < 5; phase++) {
        double home = phase * 10000.0;
        throng_actor jumper = game_spawn(rig, cls, home + 3000, 0);
        throng_actor host = game_spawn(rig, cls, home + 10000, 20);
        throng_actor eye = game_spawn(rig, cls, home, 0);
        throng_server_view_actor(rig->server, player->id, eye);
        game_frames(rig, 6);

        throng_actor born = game_spawn(rig, cls, home - 140, 0);
        rig_frame(rig);
        cr_assert_not_null(game_replica(player, born));
        game_move(rig, jumper, home, 140);
        rig_frame(rig);
        cr_assert_not_null(game_replica(player, jumper));
        game_move(rig, eye, home + 10000, 0);
        rig_frame(rig);
        cr_assert_not_null(game_replica(player, host));
    }
}

Test(relevancy, a_walker_is_noticed_within_150_ms_on_any_phase)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    for (int phase = 0; phase < 5; phase++) {
        throng_actor walker = game_spawn(rig, cls, 0, 0);
        for (int x = 155; x > 150; x--) {
            game_move(rig, walker, x, 0);
            rig_frame(rig);
        }
        cr_assert_null(game_replica(player, walker));
        game_move(rig, walker, 149, 0);
        game_frames(rig, 4);
        cr_assert_not_null(game_replica(player, walker));
    }
}

Test(relevancy, an_actor_that_walks_away_lingers_for_its_timeout_and_is_kept_current)
{
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 149, 0);
    game_frames(rig, 5);
    uint64_t left_us = rig->now.us;
    game_move(rig, actor, 151, 0);
    game_frames(rig, 100);
    game_set(rig, actor, HEALTH, throng_uint(9));
    rig_frame(rig);
    cr_assert_eq(game_seen(player, actor, HEALTH), 9);

    game_frames(rig, 100);
    cr_assert_eq(last_event(player)->what, DESPAWNED);
    cr_assert_eq(last_event(player)->reason, THRONG_DESPAWN_IRRELEVANT);
    cr_assert_geq(last_event(player)->at_us - left_us, 5000 * US_PER_MS);
    cr_assert_leq(last_event(player)->at_us - left_us, 5300 * US_PER_MS);
}

Test(relevancy, crossing_the_edge_every_frame_causes_no_churn)
{
    throng_actor actor = game_spawn(rig, game_class(rig, (struct throng_class_spec){0}), 149, 0);
    for (int frame = 0; frame < 300; frame++) {
        rig_frame(rig);
        game_move(rig, actor, frame % 3 ? 151 : 149, 0);
    }
    cr_assert_eq(player_count_events(player, SPAWNED), 1);
    cr_assert_eq(player_count_events(player, DESPAWNED), 0);
}

Test(relevancy, a_resting_actor_is_seen_to_change_or_go_in_that_frame)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    throng_actor actor = game_spawn(rig, cls, 100, -100);
    for (uint64_t round = 1; round <= 5; round++) {
        game_frames(rig, 80);
        game_set(rig, actor, HEALTH, throng_uint(round));
        rig_frame(rig);
        cr_assert_eq(game_seen(player, actor, HEALTH), round);
    }
    game_frames(rig, 80);
    throng_server_destroy_actor(rig->server, actor);
    rig_frame(rig);
    cr_assert_eq(throng_client_replica_count(player->client), 0);
}

Test(relevancy, past_32768_channels_the_least_urgent_wait)
{
    const struct throng_class *minor = game_class(rig, (struct throng_class_spec){.priority = 0.1});
    const struct throng_class *major = game_class(rig, (struct throng_class_spec){.priority = 10});
    throng_actor spare[10], last = 0;
    for (size_t i = 0; i < COUNT_OF(spare); i++)
        spare[i] = game_spawn(rig, minor, 1, 0);
    for (int i = 0; i < MAX_CHANNELS; i++)
        last = game_spawn(rig, major, 1, 0);
    game_frames(rig, 450);

    cr_assert_eq(throng_client_replica_count(player->client), MAX_CHANNELS);
    cr_assert_gt(rig_counter(rig, COUNTER_CHANNELS_REFUSED), 0);
    for (size_t i = 0; i < COUNT_OF(spare); i++)
        cr_assert_null(game_replica(player, spare[i]));

    throng_server_destroy_actor(rig->server, last);
    game_frames(rig, 10);
    cr_assert_eq(player_count_events(player, SPAWNED), MAX_CHANNELS + 1);
}

Test(relevancy, a_crowd_that_drains_the_pool_leaves_a_latecomer_its_own_channels)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    for (int i = 0; i < 20000; i++)
        game_spawn(rig, cls, 1, 0);
    for (uint64_t id = 10; id < 14; id++)
        game_join(rig, id);
    game_frames(rig, 2);
    cr_assert_gt(rig_counter(rig, COUNTER_CHANNELS_REFUSED), 0);

    struct player *late = game_join(rig, 20);
    throng_actor own = game_spawn(rig, cls, 0, 0);
    throng_server_view_actor(rig->server, late->id, own);
    game_frames(rig, 5);
    cr_assert_not_null(game_replica(late, own));
    cr_assert_eq(throng_client_replica_count(late->client), 128);
}

Test(relevancy, an_absent_client_keeps_a_leftover_view_while_it_swaps_one_actor_for_another)
{
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    throng_actor pawn = game_spawn(rig, cls, 0, 0), crate = game_spawn(rig, cls, 10, 0);
    throng_actor first = game_spawn(rig, cls, 900, 0), second = game_spawn(rig, cls, 900, 0);
    throng_server_set_owner(rig->server, first, 8);
    throng_server_view_actor(rig->server, 8, pawn);
    rig_frame(rig);
    throng_server_destroy_actor(rig->server, pawn);
    rig_frame(rig);

    throng_server_set_owner(rig->server, first, THRONG_NO_CLIENT);
    throng_server_set_owner(rig->server, second, 8);
    rig_frame(rig);
    struct player *late = rig_join(rig, 8);
    game_frames(rig, 3);
    cr_assert_not_null(game_replica(late, crate));
}
