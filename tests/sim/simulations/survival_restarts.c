/* The appliance restarts, and the simulation restores its world. */
#include "protocol/feed.h"
#include "tests/sim/simulations/survivor.h"

TestSuite(restarts, .init = survivor_start, .fini = story_stop);

static void restart(void)
{
    ann->frozen = bob->frozen = true;
    rig_restart_appliance(rig);
}

static void rejoin(void)
{
    ann = survivor_join(7);
    bob = survivor_join(8);
}

static void tell_gone(void *user, const char *level, uint32_t placement)
{
    (void)user;
    transcript_add(SIMULATION, "gone %s %u", level, placement);
}

/* All that survivor_start() has made. */
static void expect_cast(void)
{
    EXPECT_HOLDERS(cast.hero, BOTH);
    EXPECT_HOLDERS(cast.shield, BOTH);
    EXPECT_HOLDERS(cast.spy, ANN);
    cr_assert_eq(throng_client_replica_count(ann->client), 5);
    cr_assert_eq(throng_replica_follow(game_replica(ann, cast.hero), TARGET),
                 game_replica(ann, cast.spy));
    cr_assert_eq(value_seen(ann, cast.shield, SECRET).kind, THRONG_KIND_UINT);
    cr_assert_eq(game_seen(bob, cast.hero, BIRTHPLACE), 1);
    cr_assert_eq(game_seen(bob, cast.placed[0], HEALTH), 5);
    cr_assert(item_seen(bob, cast.hero, DOWRY, 1) == 11 && !item_seen(bob, cast.hero, DOWRY, 2));
    cr_assert_eq(item_seen(bob, cast.hero, BAG, 1), 10);

    struct player *late = rig_dial_with(
        rig, 9, (struct throng_client_options){.callbacks.placement_destroyed = tell_gone});
    cr_assert_eq(throng_client_load_level(late->client, &keep, NULL), THRONG_OK);
    rig_run_ms(rig, 500);
    HAS_HEARD(SIMULATION, "joined 9, load 9 Keep, ready 9 0, gone Keep 1");
}

Test(restarts, the_world_comes_back_with_the_same_guids)
{
    uint64_t world_id = throng_server_world_id(rig->server);
    uint64_t guid = throng_server_guid(rig->server, cast.shield);
    restart();
    rig_mend_feed(rig);
    HAS_HEARD(SIMULATION, "away, restoring, left 8 shutdown, left 7 shutdown, greeted, attached");
    rejoin();
    expect_cast();
    cr_assert_eq(throng_server_guid(rig->server, cast.shield), guid);
    cr_assert_eq(throng_client_world_id(ann->client), world_id);
    cr_assert_eq(throng_server_world_id(rig->server), world_id);
    call_up(ann, cast.hero, SERVER_RELIABLE, 3);
    AWAIT(game_seen(bob, cast.hero, HEALTH) == 3);
}

Test(restarts, nothing_after_the_last_commit_is_restored)
{
    restart();
    game_set(rig, cast.hero, HEALTH, throng_uint(1));
    rig_commit(rig);
    game_set(rig, cast.hero, HEALTH, throng_uint(2));
    game_set(rig, cast.placed[0], HEALTH, throng_uint(6));
    set_item(cast.hero, BAG, 1, throng_uint(99));
    give_to(cast.hero, bob);
    give_trait(cast.hero, THRONG_TRAIT_GROUPS, 4);
    hide_from(cast.spy, bob, false);
    game_view(bob, FAR, 0);
    spawn_named(plain, "draft");
    destroy(cast.placed[2]);
    rig_mend_feed(rig);
    rejoin();
    expect_cast();
    cr_assert_eq(game_seen(bob, cast.hero, HEALTH), 1);
    AWAIT(transcript_count(ann, "spawn draft"));
}

Test(restarts, a_call_that_a_former_connection_may_have_had_does_not_reach_the_next)
{
    call_down(cast.hero, OWNER_RELIABLE, 1);
    expect_ok(throng_server_commit(rig->server));
    rig_cut_feed(rig, SIZE_MAX, 0);
    HEARS(ann, "call hero tell");
    restart();
    rejoin();
    call_down(cast.shield, OWNER_RELIABLE, 2);
    rig_commit(rig);
    rig_mend_feed(rig);
    AWAIT(transcript_count(ann, "call shield tell"));
    cr_assert(!transcript_count(ann, "call hero tell"));
}

Test(restarts, a_restore_has_room_to_end_the_actors_that_were_kept_for_their_calls)
{
    for (int i = 0; i < 50; i++) {
        throng_actor spark = spawn_named(plain, "spark");
        call_down(spark, ALL_RELIABLE, 1);
        destroy(spark);
    }
    uint32_t actors = world_status(rig->world).actors;
    expect_ok(throng_server_commit(rig->server));
    rig_cut_feed(rig, SIZE_MAX, 0);
    restart();
    rig_mend_feed(rig);
    rig_run_ms(rig, 100);
    cr_assert_eq(world_status(rig->world).actors, actors);
}

Test(restarts, a_world_that_was_taken_up_is_restored_too)
{
    take_up(0);
    restart();
    rig_mend_feed(rig);
    rejoin();
    expect_cast();
}

Test(restarts, cuts_and_more_restarts_while_restoring_change_nothing)
{
    uint64_t guid = throng_server_guid(rig->server, cast.hero);
    for (size_t byte = 0; byte < 1500; byte += 211) {
        restart();
        size_t size;
        const uint8_t *data = throng_server_output(rig->server, &size);
        session_receive(rig->session, data, size, rig->now.us);
        throng_server_sent(rig->server, size);
        data = session_output(rig->session, &size);
        expect_ok(throng_server_receive(rig->server, data, size));
        session_sent(rig->session, size);
        rig_cut_feed(rig, byte, 0);
        if (byte % 2)
            rig_mend_feed(rig);
    }
    rig_mend_feed(rig);
    rejoin();
    expect_cast();
    cr_assert_eq(throng_server_guid(rig->server, cast.hero), guid);
}

/* By another source. Returns its NetGUID. */
static uint64_t add_other_level(void)
{
    uint8_t level[1 + 8 + 8 + 8];
    put_u64(put_u64(put_u64(put_u8(level, OPERATION_LEVEL), handle_make(0, 1)), 1), 1);
    struct source *other = world_attach(rig->world, &(struct source_events){0});
    struct receipt receipt;
    cr_assert(world_commit(rig->world, other, level, sizeof level, rig->now.us, &receipt, NULL));
    uint64_t guid = receipt.spawned[0].guid;
    world_detach(rig->world, other);
    return guid;
}

Test(restarts, no_guid_is_issued_twice_even_if_the_simulation_never_heard_of_it)
{
    uint64_t last = 0;
    for (int life = 0; life < 4; life++) {
        if (life == 2)
            take_up(0);
        restart();
        rig_mend_feed(rig);
        uint64_t guid = add_other_level();
        cr_assert_gt(guid, last);
        last = guid;
    }
}

Test(restarts, in_a_world_that_another_has_begun_the_actors_get_new_guids)
{
    restart();
    add_other_level();
    uint64_t door = throng_server_guid(rig->server, cast.placed[0]);
    rig_mend_feed(rig);
    cr_assert_eq(transcript_count(SIMULATION, "renumbered"), 1);
    cr_assert_eq(throng_server_world_id(rig->server), world_status(rig->world).world_id);
    cr_assert_neq(throng_server_guid(rig->server, cast.placed[0]), door);
    for (throng_actor actor = 0; (actor = throng_server_next(rig->server, actor));)
        cr_assert_eq(throng_server_find(rig->server, throng_server_guid(rig->server, actor)),
                     actor);
    rejoin();
    expect_cast();
}

Test(restarts, actors_that_a_smaller_appliance_has_no_room_for_are_lost)
{
    rig->options.capacity.actors = 5;
    restart();
    rig_mend_feed(rig);
    cr_assert_eq(transcript_count(SIMULATION, "lost limit"), 1);
    cr_assert(throng_server_guid(rig->server, cast.hero) &&
              !throng_server_class(rig->server, cast.shield));
}
