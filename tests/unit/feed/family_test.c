/* Subobjects and tear-off. */
#include "tests/unit/feed/gun.h"

TestSuite(family, .init = gun_start, .fini = rig_stop);

static throng_actor attach(throng_actor outer)
{
    throng_actor part = throng_server_spawn_subobject(server, gun_class, outer);
    cr_assert(part, "%s", throng_server_error(server));
    return part;
}

Test(family, an_actor_is_spawned_before_its_subobjects_however_the_changes_lie)
{
    stall();
    throng_actor fleeting = gun_spawn(), gun = gun_spawn(), part = attach(gun);
    assert_ok(throng_server_commit(server));
    assert_ok(throng_server_destroy_actor(server, fleeting));
    assert_commits("spawn 1; subobject 2 1;");
    struct actor_info info;
    cr_assert(world_find_actor(world, throng_server_guid(server, part), &info));
    cr_assert_eq(info.outer, throng_server_guid(server, gun));
}

Test(family, subobjects_end_with_their_actor_unless_they_ended_first)
{
    throng_actor gun = gun_spawn(), sight = attach(gun), strap = attach(gun);
    commit(game);
    assert_ok(throng_server_set(server, gun, AMMO, throng_uint(1)));
    assert_ok(throng_server_destroy_actor(server, strap));
    assert_ok(throng_server_tear_off(server, gun));
    assert_refused(throng_server_force_update(server, sight), THRONG_NOT_FOUND, "living actor");
    assert_commits("write 0 2=1; destroy 2; tear 0;");
    cr_assert(world_status(world).actors == 0 && game->news.lost == 0);
}

Test(family, one_that_comes_and_goes_is_sent_only_if_it_is_torn_off)
{
    throng_actor gun = gun_spawn(), other = gun_spawn();
    attach(gun);
    attach(other);
    assert_ok(throng_server_tear_off(server, gun));
    assert_ok(throng_server_destroy_actor(server, other));
    assert_commits("spawn 0; subobject 2 0; tear 0;");
}

Test(family, a_call_on_a_subobject_keeps_its_fleeting_actor)
{
    throng_actor gun = gun_spawn();
    struct throng_value args[] = {throng_uint(1), throng_reference(0)};
    assert_ok(throng_server_call(server, attach(gun), BANG, args, 2));
    assert_ok(throng_server_destroy_actor(server, gun));
    assert_commits("spawn 0; subobject 1 0; call 1 #1; destroy 0;");
}

Test(family, a_lost_actor_takes_its_subobjects_along_sent_or_not)
{
    throng_actor gun = gun_spawn();
    attach(gun);
    commit(game);
    attach(gun);
    assert_ok(throng_server_commit(server));
    attach(gun);
    rig_destroy(throng_server_guid(server, gun));
    carry_down(game);
    cr_assert_eq(game->news.lost, 4);
    commit(game);
    cr_assert(game->news.lost == 4 && world_status(world).actors == 0);

    for (int i = 0; i < 4; i++)
        gun_spawn();
    commit(game);
    cr_assert_eq(world_status(world).actors, 4);
}

Test(family, what_a_subobject_has_from_its_actor_cannot_be_set)
{
    throng_actor gun = gun_spawn(), part = attach(gun);
    assert_refused(throng_server_set_owner(server, part, 8), THRONG_INVALID, "be given an owner");
    assert_refused(throng_server_hide(server, part, 8, true), THRONG_INVALID, "cannot be hidden");
    assert_refused(throng_server_view_actor(server, 8, part), THRONG_INVALID, "be viewed from");
    assert_refused(throng_server_spawn_subobject(server, gun_class, part), 0, "have subobjects");
    assert_refused(throng_server_set_trait(server, part, THRONG_TRAIT_SPACE, throng_uint(1)),
                   THRONG_INVALID, "has the space trait of its actor");
    assert_refused(
        throng_server_set_trait(server, gun, THRONG_TRAIT_PARENT, throng_reference(part)),
        THRONG_INVALID, "would close a loop");
    assert_ok(throng_server_set_trait(server, part, THRONG_TRAIT_CUSTOM, throng_bool(true)));
    assert_commits("spawn 0; subobject 1 0; trait 1 11 1;");
}

Test(family, some_classes_take_no_part)
{
    const struct throng_class *spark =
        throng_server_add_class(server, &(struct throng_class_spec){"/Spark", .temporary = true});
    const struct throng_class *sky = throng_server_add_class(
        server, &(struct throng_class_spec){"/Sky", .always_relevant = true});
    throng_actor gun = gun_spawn(), flash = throng_server_spawn(server, spark, 7);
    assert_refused(throng_server_spawn_subobject(server, spark, gun), 0, "/Spark is temporary");
    assert_refused(throng_server_spawn_subobject(server, sky, gun), 0, "/Sky is always_relevant");
    assert_refused(throng_server_spawn_subobject(server, NULL, gun), 0, "the class is NULL");
    assert_refused(throng_server_spawn_subobject(server, gun_class, flash), 0, "a temporary actor");
}
