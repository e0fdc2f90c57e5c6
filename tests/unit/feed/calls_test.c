/* The calls that a simulation makes. */
#include "protocol/bounds.h"
#include "tests/unit/feed/gun.h"

TestSuite(calls, .init = gun_start, .fini = rig_stop);

static enum throng_status call_shot(throng_actor gun, int rpc, uint64_t number, throng_actor at)
{
    struct throng_value args[] = {throng_uint(number), throng_reference(at)};
    return throng_server_call(server, gun, rpc, args, COUNT_OF(args));
}

static enum throng_status call_picture(throng_actor gun, int rpc, size_t size)
{
    static const uint8_t blank[MAX_VALUE_BYTES];
    struct throng_value picture = throng_bytes(blank, size);
    return throng_server_call(server, gun, rpc, &picture, 1);
}

Test(calls, go_after_spawns_and_writes_and_before_destroys)
{
    throng_actor gun = gun_spawn();
    assert_ok(call_shot(gun, BANG, 1, 0));
    assert_ok(throng_server_set(server, gun, AMMO, throng_uint(29)));
    assert_ok(throng_server_destroy_actor(server, gun));
    gun_spawn();
    assert_ok(throng_server_commit(server));
    assert_sends("spawn 0; spawn 1; write 0 2=29; call 0 #1; destroy 0;");
    cr_assert(world_status(world).calls_out == 1 && world_status(world).actors == 1);
}

Test(calls, all_survive_a_merge_in_order_and_none_goes_before_its_commit)
{
    throng_actor guns[] = {gun_spawn(), gun_spawn()};
    commit(game);
    stall();
    for (uint64_t number = 1; number <= 3; number++) {
        assert_ok(call_shot(guns[number % 2], BANG, number, 0));
        assert_ok(throng_server_commit(server));
    }
    assert_ok(call_shot(guns[0], BANG, 4, 0));
    assert_sends("call 1 #1; call 0 #2; call 1 #3;");
    assert_ok(throng_server_commit(server));
    assert_sends("call 0 #4;");
}

Test(calls, do_not_merge_with_a_later_change_of_owner)
{
    throng_actor gun = gun_spawn();
    commit(game);
    stall();
    uint64_t sent = throng_server_stats(server).commits_sent;
    assert_ok(call_shot(gun, BANG, 1, 0));
    assert_ok(throng_server_commit(server));
    assert_ok(throng_server_set(server, gun, AMMO, throng_uint(29)));
    assert_ok(throng_server_commit(server));
    cr_assert_eq(throng_server_stats(server).commits_sent, sent);

    assert_ok(throng_server_set_owner(server, gun, 99));
    assert_ok(throng_server_commit(server));
    cr_assert_eq(throng_server_stats(server).commits_sent, sent + 1);
    settle(game);
    cr_assert_eq(throng_server_stats(server).commits_sent, sent + 2);
    cr_assert_eq(world_status(world).calls_out, 1);
}

Test(calls, an_actor_that_came_and_went_is_sent_if_a_call_names_it)
{
    stall();
    throng_actor actors[] = {gun_spawn(), gun_spawn(), gun_spawn()};
    assert_ok(call_shot(actors[0], BANG, 1, actors[1]));
    assert_refused(call_shot(actors[2], BANG, 256, actors[2]), THRONG_INVALID, "number");
    assert_ok(throng_server_commit(server));
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        assert_ok(throng_server_destroy_actor(server, actors[i]));
    assert_ok(throng_server_commit(server));
    assert_sends("spawn 0; spawn 1; call 0 #1; destroy 0; destroy 1;");
}

Test(calls, a_bad_one_is_refused_with_its_cause_and_leaves_nothing)
{
    throng_actor gun = gun_spawn(), gone = gun_spawn();
    assert_ok(throng_server_destroy_actor(server, gone));
    assert_refused(call_shot(gone, BANG, 1, 0), THRONG_NOT_FOUND, "not the handle of a living");
    assert_refused(call_shot(gun, BANG, 1, gone), THRONG_NOT_FOUND, "at: 0x");
    assert_refused(call_shot(gun, -1, 1, 0), THRONG_NOT_FOUND, "no RPC number -1");
    assert_refused(call_shot(gun, FIRE, 1, 0), THRONG_INVALID, "for the owning client to call");
    assert_refused(call_picture(gun, BANG, 1), THRONG_INVALID, "takes 2 arguments, not 1");
    assert_refused(call_picture(gun, PUFF, 1021), THRONG_LIMIT, "the limit is 1024");
    assert_ok(call_shot(gun, BANG, 2, 0));
    assert_ok(throng_server_commit(server));
    assert_sends("spawn 0; call 0 #2;");
}

Test(calls, one_on_an_actor_that_is_lost_meanwhile_is_passed_over)
{
    for (int i = 0; i < 100; i++)
        gun_spawn();
    struct simulation *other = simulation_attach();
    spawn_crate(other, 0);
    commit(other);
    assert_ok(throng_server_commit(server));
    settle(game);
    cr_assert_eq(game->news.lost, 1);

    throng_actor gun = gun_spawn();
    assert_ok(throng_server_commit(server));
    assert_ok(call_shot(gun, BANG, 1, gun));
    settle(game);
    cr_assert_eq(game->news.actor, gun);
    cr_assert_gt(commit(game), 0);
    cr_assert_eq(world_status(world).calls_out, 0);
}

Test(calls, only_so_many_wait_and_sending_makes_room)
{
    throng_actor gun = gun_spawn();
    stall();
    unsigned taken = 0;
    while (taken <= MAX_CALLS_IN_COMMIT && call_picture(gun, PUFF, 0) == THRONG_OK)
        if (++taken % 1000 == 0)
            throng_server_commit(server);
    cr_assert_eq(taken, MAX_CALLS_IN_COMMIT);
    assert_refused(call_shot(gun, BANG, 1, 0), THRONG_LIMIT, "at most 262144 calls");
    assert_ok(throng_server_commit(server));
    settle(game);
    cr_assert_eq(world_status(world).calls_out, taken);
    assert_ok(call_shot(gun, BANG, 1, 0));
}

Test(calls, only_so_many_bytes_wait)
{
    throng_actor gun = gun_spawn();
    size_t filling = (64 << 10) - 16 - 4; /* so that the whole operation takes 64 KiB */
    for (int i = 0; i < 1024; i++)
        assert_ok(call_picture(gun, PAINT, filling));
    assert_refused(call_picture(gun, PAINT, 0), THRONG_LIMIT, "at most 67108864 bytes");
    commit(game);
    cr_assert_eq(world_status(world).calls_out, 1024);
    assert_ok(call_picture(gun, PAINT, filling));
}

Test(calls, a_commit_that_is_made_now_takes_those_that_wait_with_it)
{
    throng_actor gun = gun_spawn();
    commit(game);
    stall();
    uint64_t sent = throng_server_stats(server).commits_sent;
    assert_ok(call_shot(gun, BANG, 1, 0));
    assert_ok(throng_server_commit(server));
    cr_assert_eq(throng_server_stats(server).commits_sent, sent);

    assert_ok(call_shot(gun, BANG, 2, 0));
    assert_ok(throng_server_commit_now(server));
    cr_assert_eq(throng_server_stats(server).commits_sent, sent + 1);
    settle(game);
    cr_assert_eq(throng_server_stats(server).commits_sent, sent + 1);
    cr_assert_eq(world_status(world).calls_out, 2);
}
