/* The server SDK's calls, against a real session and world. */
#include <math.h>
#include <stdio.h>

#include "tests/unit/feed/rig.h"

static struct simulation *game;
static struct throng_server *server;

static void start(void)
{
    rig_start_small();
    game = simulation_attach();
    server = game->server;
}

TestSuite(server, .init = start, .fini = rig_stop);

static enum throng_status spawn_status(const struct throng_class *cls)
{
    return throng_server_spawn(server, cls, THRONG_NO_CLIENT) ? THRONG_OK : THRONG_INVALID;
}

Test(server, an_actor_is_spawned_written_handed_over_and_destroyed_by_commits)
{
    throng_actor crate = throng_server_spawn(server, game->crate, 7);
    assert_ok(throng_server_set(server, crate, POSITION, throng_vec3(1.004, 2, 3)));
    assert_ok(throng_server_set(server, crate, NAME, throng_string("box")));
    cr_assert_eq(throng_server_get(server, crate, POSITION).as.vector[0], 1);
    settle(game);
    cr_assert(world_status(world).actors == 0 && throng_server_guid(server, crate) == 0);

    commit(game);
    uint64_t guid = throng_server_guid(server, crate);
    struct actor_info info;
    cr_assert(world_find_actor(world, guid, &info) && info.owner == 7);
    cr_assert_eq(rig_value(guid, POSITION).as.vector[2], 3);
    cr_assert_eq(rig_value(guid, NAME).as.span.size, 3);
    cr_assert_eq(throng_server_world_id(server), world_status(world).world_id);
    cr_assert(game->news.committed == 1 && game->news.frame == world_status(world).frame);

    assert_ok(throng_server_set_owner(server, crate, 8));
    commit(game);
    cr_assert(world_find_actor(world, guid, &info) && info.owner == 8);

    assert_ok(throng_server_destroy_actor(server, crate));
    commit(game);
    cr_assert_not(world_find_actor(world, guid, &info));
    cr_assert_eq(game->news.lost, 0);
}

Test(server, handles_work_as_references_before_their_spawns_are_sent)
{
    throng_actor a = spawn_crate(game, 1), b = spawn_crate(game, 2);
    assert_ok(throng_server_set(server, a, TARGET, throng_reference(b)));
    assert_ok(throng_server_set(server, b, TARGET, throng_reference(a)));
    commit(game);
    uint64_t guid_a = throng_server_guid(server, a), guid_b = throng_server_guid(server, b);
    cr_assert_eq(rig_value(guid_a, TARGET).as.actor, guid_b);
    cr_assert_eq(rig_value(guid_b, TARGET).as.actor, guid_a);
}

Test(server, only_what_changed_is_sent_and_an_empty_commit_still_goes)
{
    throng_actor crate = spawn_crate(game, 5);
    commit(game);
    assert_ok(throng_server_set(server, crate, HEALTH, throng_int(5)));
    assert_ok(throng_server_set(server, crate, POSITION, throng_vec3(0.001, 0, 0)));
    assert_ok(throng_server_set_owner(server, crate, THRONG_NO_CLIENT));
    cr_assert_eq(commit(game), 0);
    cr_assert_eq(world_status(world).commits, 2);

    for (int health = 0; health < 1000; health++)
        throng_server_set(server, crate, HEALTH, throng_int(health));
    cr_assert_eq(commit(game), 13 + 1 + 4);
    cr_assert_eq(health_in_world(game, crate), 999);
}

Test(server, each_of_256_properties_is_written_alone)
{
    struct throng_property_spec properties[256] = {0};
    char names[256][16];
    for (int i = 0; i < 256; i++) {
        snprintf(names[i], sizeof names[i], "p%d", i);
        properties[i] = (struct throng_property_spec){.name = names[i], .type = THRONG_TYPE_INT16};
    }
    struct throng_class_spec spec = {"/Wide", .properties = properties, .property_count = 256};
    throng_actor wide = throng_server_spawn(server, throng_server_add_class(server, &spec), 1);
    commit(game);
    for (int i = 0; i < 256; i++) {
        assert_ok(throng_server_set(server, wide, i, throng_int(i + 1)));
        cr_assert_eq(commit(game), 13 + 1 + 2);
        cr_assert_eq(rig_value(throng_server_guid(server, wide), i).as.integer, i + 1);
    }
}

Test(server, a_stale_handle_is_refused_and_never_names_the_next_actor_in_its_place)
{
    throng_actor old = spawn_crate(game, 1), other = spawn_crate(game, 2);
    commit(game);
    assert_ok(throng_server_destroy_actor(server, old));
    for (int round = 0; round < 2; round++) {
        const char *why = "is not the handle of a living actor";
        assert_refused(throng_server_set(server, old, HEALTH, throng_int(9)), THRONG_NOT_FOUND,
                       why);
        assert_refused(throng_server_set(server, other, TARGET, throng_reference(old)),
                       THRONG_NOT_FOUND, why);
        assert_refused(throng_server_set_owner(server, old, 1), THRONG_NOT_FOUND, why);
        assert_refused(throng_server_view_actor(server, 1, old), THRONG_NOT_FOUND, why);
        assert_refused(throng_server_destroy_actor(server, old), THRONG_NOT_FOUND, why);
        assert_refused(throng_server_destroy_actor(server, 0), THRONG_NOT_FOUND, why);
        cr_assert_eq(throng_server_get(server, old, HEALTH).kind, THRONG_KIND_NONE);
        cr_assert_eq(throng_server_guid(server, old), 0);
        commit(game);
        cr_assert_neq(spawn_crate(game, 3), old);
    }
}

Test(server, a_bad_write_or_view_is_refused_and_changes_nothing)
{
    throng_actor crate = spawn_crate(game, 1);
    commit(game);
    assert_refused(throng_server_set(server, crate, -1, throng_int(1)), THRONG_NOT_FOUND,
                   "/Crate has no property number -1");
    assert_refused(throng_server_set(server, crate, 4, throng_int(1)), THRONG_NOT_FOUND,
                   "number 4");
    assert_refused(throng_server_set(server, crate, POSITION, throng_vec3(1, 1, NAN)),
                   THRONG_INVALID, "position cannot be NaN");
    assert_refused(throng_server_set(server, crate, NAME, throng_string("seventeen letters")),
                   THRONG_LIMIT, "at most 16 bytes");
    assert_refused(throng_server_view_point(server, 1, 0, 0, INFINITY, 0), THRONG_INVALID,
                   "finite");
    assert_refused(throng_server_view_point(server, 1, 0, 0, 0, NAN), THRONG_INVALID, "finite");
    assert_refused(throng_server_view_actor(server, THRONG_NO_CLIENT, crate), THRONG_INVALID,
                   "THRONG_NO_CLIENT");
    assert_refused(throng_server_poll(server), THRONG_INVALID, "without a socket");
    cr_assert_eq(commit(game), 0);
}

Test(server, classes_are_learned_from_the_appliance_and_declared_when_first_used)
{
    struct simulation *other = simulation_attach();
    struct throng_class_spec spec = crate_spec;
    spec.path = "/Barrel";
    const struct throng_class *theirs = throng_server_add_class(other->server, &spec);
    cr_assert_null(throng_server_find_class(server, "/Barrel"));
    assert_mentions(throng_server_error(server), "there is no class /Barrel");
    settle(other);
    settle(game);

    assert_refused(spawn_status(theirs), THRONG_INVALID, "not a class of this server");
    assert_refused(spawn_status(NULL), THRONG_INVALID, "the class is NULL");
    throng_actor barrel =
        throng_server_spawn(server, throng_server_find_class(server, "/Barrel"), 1);
    commit(game);
    struct actor_info info;
    cr_assert(world_find_actor(world, throng_server_guid(server, barrel), &info));
    cr_assert_str_eq(info.cls->spec.path, "/Barrel");
}

Test(server, a_class_that_contradicts_a_known_one_is_refused_at_once)
{
    struct throng_class_spec spec = crate_spec;
    commit(game);
    cr_assert_eq(throng_server_add_class(server, &spec), game->crate);
    spec.property_count--;
    cr_assert_null(throng_server_add_class(server, &spec));
    assert_mentions(throng_server_error(server), "it has 4 properties, not 3");
    cr_assert_eq(commit(game), 0);
}

Test(server, the_loser_of_a_race_to_define_a_class_is_told_the_difference)
{
    struct simulation *other = simulation_attach();
    cr_assert(throng_server_add_class(other->server, &(struct throng_class_spec){.path = "/X"}));
    cr_assert(throng_server_add_class(server, &(struct throng_class_spec){"/X", .priority = 2}));
    settle(other);
    carry_up(game);
    carry_down(game);
    assert_refused(throng_server_commit(server), THRONG_CONFLICT, "its priority is not set to 2");
}

Test(server, a_spawn_past_the_actor_limit_is_refused_until_a_destroy_is_sent)
{
    throng_actor last = 0;
    for (int i = 0; i < 100; i++)
        last = spawn_crate(game, i);
    assert_refused(spawn_status(game->crate), THRONG_INVALID, "at most 100 actors");
    commit(game);
    assert_ok(throng_server_destroy_actor(server, last));
    assert_refused(spawn_status(game->crate), THRONG_INVALID, "at most 100 actors");
    commit(game);
    spawn_crate(game, 1);
    commit(game);
    cr_assert(world_status(world).actors == 100 && game->news.lost == 0);
}

Test(server, an_actor_is_lost_when_others_have_filled_the_world)
{
    struct simulation *other = simulation_attach();
    for (int i = 0; i < 99; i++)
        spawn_crate(other, i);
    commit(other);
    throng_actor fits = spawn_crate(game, 1), spills = spawn_crate(game, 2);
    commit(game);
    cr_assert(game->news.lost == 1 && game->news.actor == spills && game->news.why == THRONG_LIMIT);
    cr_assert_eq(throng_server_set_owner(server, spills, 1), THRONG_NOT_FOUND);
    cr_assert_eq(health_in_world(game, fits), 1);
}

Test(server, joins_and_leaves_are_told_also_of_clients_that_came_first)
{
    rig_join(7);
    settle(game);
    cr_assert(game->news.joined == 1 && game->news.client_id == 7 && game->news.user_data == 7);
    cr_assert_eq(simulation_attach()->news.joined, 1);
    cr_assert(world_kick(world, 7));
    settle(game);
    cr_assert(game->news.left == 1 && game->news.reason == THRONG_DISCONNECT_KICKED);
}

static void on_joined_spawn(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user, (void)user_data;
    assert_refused(throng_server_receive(server, "", 0), THRONG_INVALID, "a callback cannot");
    cr_assert(throng_server_spawn(server, throng_server_find_class(server, "/Crate"), client_id));
    assert_ok(throng_server_commit(server));
}

Test(server, a_callback_may_spawn_and_commit_but_not_receive)
{
    struct throng_server_options options = {.callbacks.joined = on_joined_spawn};
    server = throng_server_create(&options, NULL);
    struct simulation host = {.server = server, .session = session_create(world, NULL, NULL)};
    for (uint64_t client_id = 0; client_id < 10; client_id++)
        rig_join(client_id);
    settle(&host);
    cr_assert_eq(world_status(world).actors, 10);
    session_destroy(host.session);
    throng_server_destroy(server);
}
