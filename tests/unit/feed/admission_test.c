/* Admitting and refusing clients. */
#include "tests/unit/feed/gun.h"

static void start(void)
{
    gun_start();
    rig_join(7);
    rig_join(8);
    settle(game);
}

TestSuite(admission, .init = start, .fini = rig_stop);

static enum throng_status move(uint64_t client_id, uint32_t space)
{
    return throng_server_set_client_trait(server, client_id, THRONG_CLIENT_TRAIT_SPACE,
                                          throng_uint(space));
}

Test(admission, of_an_admission_and_a_trait_the_later_gives_the_space)
{
    stall();
    assert_ok(move(7, 1));
    assert_ok(throng_server_admit(server, 8, 1));
    assert_ok(throng_server_admit(server, 7, 2));
    assert_ok(move(8, 2));
    assert_ok(throng_server_commit(server));
    assert_ok(move(7, 3));
    assert_ok(throng_server_admit(server, 8, 3));
    assert_commits("admit 7 2; client 8 0 2; client 7 0 3; admit 8 3;");
}

Test(admission, a_refusal_goes_once_and_before_a_kick)
{
    assert_ok(throng_server_kick(server, 7));
    assert_ok(throng_server_refuse(server, 7, "banned"));
    assert_ok(throng_server_refuse(server, 7, "again"));
    assert_refused(throng_server_admit(server, 7, 0), THRONG_CONFLICT, "7 has been refused");
    assert_commits("refuse 7 banned; kick 7;");
    cr_assert(game->news.left == 1 && game->news.reason == THRONG_DISCONNECT_REFUSED);
    assert_refused(throng_server_admit(server, 7, 0), THRONG_NOT_FOUND, "7 is not connected");
    assert_ok(throng_server_admit(server, 8, 0));
}

Test(admission, a_refusal_spares_a_connection_that_the_game_had_not_heard_of)
{
    rig_join(7);
    assert_ok(throng_server_refuse(server, 7, NULL));
    commit(game);
    cr_assert(world_is_connected(world, 7));
    assert_ok(throng_server_refuse(server, 7, NULL));
    commit(game);
    cr_assert(!world_is_connected(world, 7));
}

Test(admission, a_reason_is_short_and_in_utf8)
{
    char reason[THRONG_MAX_REFUSAL_BYTES + 2] = "";
    memset(reason, 'x', sizeof reason - 1);
    assert_refused(throng_server_refuse(server, 7, reason), THRONG_LIMIT, "127 bytes, not 128");
    assert_refused(throng_server_refuse(server, 7, "\xff"), THRONG_INVALID, "UTF-8");
    assert_commits("");
    assert_ok(throng_server_refuse(server, 7, reason + 1));
    commit(game);
    cr_assert(!world_is_connected(world, 7));
}
