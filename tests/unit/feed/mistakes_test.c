/* What a newcomer gets wrong, and the compiler cannot catch. */
#include "tests/unit/feed/gun.h"
#include "tests/unit/hooks.h"

TestSuite(mistakes, .init = gun_start, .fini = rig_stop);

Test(mistakes, a_handle_in_place_of_a_client_id_is_refused_unless_that_client_is_connected)
{
    const char *why = "is the handle of an actor, where a client id belongs";
    throng_actor gun = gun_spawn();
    commit(game);
    assert_refused(throng_server_spawn(server, gun_class, gun), 0, why);
    assert_refused(throng_server_set_owner(server, gun, gun), THRONG_INVALID, why);
    assert_refused(throng_server_view_actor(server, gun, 7), THRONG_INVALID, why);
    assert_refused(throng_server_hide(server, gun, gun, true), THRONG_INVALID, why);
    assert_refused(throng_server_kick(server, gun), THRONG_INVALID, why);
    assert_refused(throng_server_view_point(server, gun, 0, 0, 0, 0), THRONG_INVALID, why);
    assert_refused(
        throng_server_set_client_trait(server, gun, THRONG_CLIENT_TRAIT_SPACE, throng_uint(1)),
        THRONG_INVALID, why);
    assert_commits("");

    assert_ok(throng_server_set_owner(server, gun, gun + 1));
    cr_assert_not(throng_server_is_connected(server, gun));
    rig_join(gun);
    settle(game);
    cr_assert(throng_server_is_connected(server, gun));
    assert_ok(throng_server_set_owner(server, gun, gun));
}

Test(mistakes, either_form_of_a_reference_gives_the_handle_and_the_guid)
{
    throng_actor gun = gun_spawn();
    commit(game);
    uint64_t guid = throng_server_guid(server, gun);
    cr_assert(guid && guid != gun);
    cr_assert_eq(throng_server_guid(server, guid), guid);
    cr_assert_eq(throng_server_find(server, guid), gun);
    cr_assert_eq(throng_server_find(server, gun), gun);
    assert_refused(throng_server_set(server, guid, AMMO, throng_uint(1)), THRONG_NOT_FOUND,
                   "a NetGUID: throng_server_find() gives its handle");

    assert_ok(throng_server_destroy_actor(server, gun));
    cr_assert_eq(throng_server_find(server, gun), 0);
    cr_assert_eq(throng_server_find(server, 0), 0);
}

Test(mistakes, commits_that_wait_for_a_forgotten_poll_are_logged_once)
{
    struct throng_server *deaf =
        throng_server_create(&(struct throng_server_options){.logger = test_logger}, NULL);
    for (int frame = 0; frame < 1000; frame++) {
        assert_ok(throng_server_receive(deaf, NULL, 0));
        assert_ok(throng_server_commit(deaf));
    }
    cr_assert_str_eq(logged_lines(), "");
    for (int frame = 0; frame < 1000; frame++)
        assert_ok(throng_server_commit(deaf));
    cr_assert_str_eq(
        logged_lines(),
        "ERROR 256 commits wait for a poll: call throng_server_poll() in each frame; ");
    throng_server_destroy(deaf);
}
