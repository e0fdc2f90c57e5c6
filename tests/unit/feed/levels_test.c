/* Adding and removing levels. */
#include "tests/unit/feed/gun.h"

static struct throng_named_value loaded = {.name = "ammo"};
static struct throng_placement placements[] = {
    {"left", "/Gun", &loaded, 1},
    {.path = "right", .class_path = "/Gun"},
};
static const struct throng_level_spec armoury = {"/Armoury", placements, COUNT_OF(placements)};
static throng_actor guns[COUNT_OF(placements)];

static void start(void)
{
    gun_start();
    loaded.value = throng_uint(6);
}

TestSuite(levels, .init = start, .fini = rig_stop);

static enum throng_status add(uint32_t space)
{
    return throng_server_add_level(server, &armoury, space, guns);
}

Test(levels, their_values_are_fixed_before_any_other_and_all_go_to_the_space)
{
    assert_ok(add(4));
    cr_assert_eq(throng_server_get(server, guns[0], AMMO).as.natural, 6);
    assert_ok(throng_server_set(server, guns[0], AMMO, throng_uint(0)));
    assert_ok(
        throng_server_set_item(server, guns[1], MARKS, throng_uint(1), (struct throng_value){0}));
    assert_ok(throng_server_set_owner(server, guns[1], 7));
    assert_commits("level 0; place 1 0 0; place 2 0 1; trait 0 0 4; "
                   "write 1 2=6; fix 1; write 1 2=0; trait 1 0 4; "
                   "write 2; fix 2; item 2 4 set 1; own 2 7; trait 2 0 4;");
    cr_assert_eq(throng_server_guid(server, guns[1]) % 2, 1);
}

Test(levels, a_placed_actor_that_is_destroyed_at_once_is_still_sent)
{
    assert_ok(add(0));
    assert_ok(throng_server_destroy_actor(server, guns[1]));
    assert_commits(
        "level 0; place 1 0 0; place 2 0 1; write 1 2=6; fix 1; write 2; fix 2; destroy 2;");
}

Test(levels, removing_one_is_one_operation_and_ends_all_that_is_in_it)
{
    assert_ok(add(0));
    throng_actor part = throng_server_spawn_subobject(server, gun_class, guns[0]);
    commit(game);
    assert_ok(throng_server_remove_level(server, "/Armoury", 0));
    assert_refused(throng_server_sleep(server, part), THRONG_NOT_FOUND, "living actor");
    assert_commits("destroy 0;");
    cr_assert(world_status(world).actors == 0 && game->news.lost == 0);
}

Test(levels, a_space_has_a_name_once_until_that_is_removed)
{
    assert_ok(add(1));
    assert_ok(add(2));
    assert_refused(add(2), THRONG_CONFLICT, "space 2 has level /Armoury already");
    commit(game);
    assert_refused(throng_server_remove_level(server, "/Armoury", 3), THRONG_NOT_FOUND,
                   "space 3 has no level /Armoury");
    assert_ok(throng_server_remove_level(server, "/Armoury", 2));
    assert_ok(add(2));
    commit(game);
    cr_assert(world_status(world).actors == 6 && throng_server_guid(server, guns[0]));
    assert_refused(throng_server_set_trait(server, guns[0], THRONG_TRAIT_SPACE, throng_uint(1)),
                   THRONG_INVALID, "stays in its level's space");
}

Test(levels, a_bad_one_is_refused_with_its_placement_and_leaves_nothing)
{
    placements[1].class_path = "/Missing";
    assert_refused(add(0), THRONG_NOT_FOUND, "placement right: there is no class /Missing");
    placements[1].class_path = "/Gun";
    loaded.value = throng_uint(256);
    assert_refused(add(0), THRONG_INVALID, "not 256");
    assert_commits("");

    for (int i = 0; i < 98; i++)
        gun_spawn();
    loaded.value = throng_uint(6);
    assert_refused(add(0), THRONG_LIMIT, "level /Armoury: the appliance holds at most 100 actors");
}

Test(levels, one_that_the_world_has_no_room_for_is_lost_and_can_be_added_later)
{
    struct simulation *other = simulation_attach();
    throng_actor crates[100];
    for (size_t i = 0; i < COUNT_OF(crates); i++)
        crates[i] = spawn_crate(other, 0);
    commit(other);
    assert_ok(add(0));
    commit(game);
    cr_assert(game->news.lost == 2 && game->news.why == THRONG_LIMIT);

    for (size_t i = 0; i < 3; i++)
        assert_ok(throng_server_destroy_actor(other->server, crates[i]));
    commit(other);
    assert_ok(add(0));
    commit(game);
    cr_assert(game->news.lost == 2 && world_status(world).actors == 100);
}

Test(levels, the_class_of_level_actors_is_not_for_games)
{
    assert_ok(add(0));
    commit(game);
    cr_assert(world_find_class(world, "/Throng/Level"));
    cr_assert_null(throng_server_find_class(server, "/Throng/Level"));
    struct throng_class_spec spec = {.path = "/Throng/Mine"};
    assert_refused(throng_server_add_class(server, &spec), NULL, "/Throng/");
}
