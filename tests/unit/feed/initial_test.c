/* Initial values, when a put-off spawn merges with later commits. */
#include "tests/unit/feed/gun.h"

TestSuite(initial, .init = gun_start, .fini = rig_stop);

static void commit_value(throng_actor gun, int property, uint64_t value)
{
    assert_ok(throng_server_set(server, gun, property, throng_uint(value)));
    assert_ok(throng_server_commit(server));
}

static throng_actor put_off_spawn(void)
{
    stall();
    throng_actor gun = gun_spawn();
    commit_value(gun, SERIAL, 1);
    return gun;
}

Test(initial, values_stay_those_of_the_commit_that_spawned)
{
    throng_actor gun = put_off_spawn();
    commit_value(gun, SERIAL, 2);
    commit_value(gun, SERIAL, 3);
    commit_value(gun, AMMO, 30);
    assert_sends("spawn 0; write 0 0=1 1=0; fix 0; write 0 0=3 2=30;");
    cr_assert_eq(rig_value(throng_server_guid(server, gun), SERIAL).as.natural, 3);

    commit_value(gun, SERIAL, 4);
    assert_sends("write 0 0=4;");
}

Test(initial, a_default_is_an_initial_value_too)
{
    commit_value(put_off_spawn(), SKIN, 9);
    assert_sends("spawn 0; write 0 0=1 1=0; fix 0; write 0 0=1 1=9;");
}

Test(initial, nothing_is_fixed_unless_the_merge_changes_one)
{
    throng_actor gun = put_off_spawn();
    commit_value(gun, AMMO, 30);
    commit_value(gun, SERIAL, 2);
    commit_value(gun, SERIAL, 1);
    assert_sends("spawn 0; write 0 0=1 2=30;");
}

Test(initial, the_last_write_within_the_spawning_commit_counts)
{
    stall();
    throng_actor gun = gun_spawn();
    assert_ok(throng_server_set(server, gun, SERIAL, throng_uint(1)));
    commit_value(gun, SERIAL, 2);
    assert_sends("spawn 0; write 0 0=2;");
}

Test(initial, an_uncommitted_write_waits_for_its_own_commit)
{
    throng_actor gun = put_off_spawn();
    assert_ok(throng_server_set(server, gun, SERIAL, throng_uint(2)));
    assert_sends("spawn 0; write 0 0=1;");
    assert_ok(throng_server_commit(server));
    assert_sends("write 0 0=2;");
}

Test(initial, kept_values_go_with_an_actor_that_is_never_sent)
{
    throng_actor gun = put_off_spawn();
    commit_value(gun, SERIAL, 2);
    assert_ok(throng_server_destroy_actor(server, gun));
    assert_ok(throng_server_commit(server));
    assert_sends("");
}

Test(initial, a_commit_has_room_to_fix_every_actor)
{
    stall();
    throng_actor guns[100];
    for (size_t i = 0; i < COUNT_OF(guns); i++)
        guns[i] = gun_spawn();
    assert_ok(throng_server_commit(server));
    for (size_t i = 0; i < COUNT_OF(guns); i++)
        commit_value(guns[i], SERIAL, i + 1);
    assert_ok(throng_server_commit(server));
    settle(game);
    cr_assert_eq(rig_value(throng_server_guid(server, guns[99]), SERIAL).as.natural, 100);
}
