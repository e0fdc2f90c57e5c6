/* The feed is cut, and the same simulation comes back to the same appliance. */
#include "control/world/numbering.h"
#include "sdk/server/server.h"
#include "tests/sim/simulations/survivor.h"

TestSuite(cuts, .init = survivor_start, .fini = story_stop);

static size_t waiting_bytes(void)
{
    size_t size;
    throng_server_output(rig->server, &size);
    return size;
}

/* As when more happens than the appliance will keep for one who is away. */
static void lose_stream(void)
{
    session_cap_output(rig->session, 1);
    rig_cut_feed(rig, 0, 0);
}

Test(cuts, at_any_byte_of_a_commit_lose_and_repeat_nothing)
{
    uint32_t cuts = 0;
    for (size_t size = 1; cuts <= size; cuts++) {
        call_down(cast.hero, OWNER_RELIABLE, cuts);
        game_set(rig, cast.hero, HEALTH, throng_uint(cuts + 1));
        expect_ok(throng_server_commit(rig->server));
        size = waiting_bytes();
        rig_cut_feed(rig, cuts, 0);
        rig_run_ms(rig, 10);
        rig_mend_feed(rig);
    }
    AWAIT(transcript_count(ann, "call hero tell") >= cuts);
    game_frames(rig, SECOND);
    cr_assert_eq(transcript_count(ann, "call hero tell"), cuts);
    cr_assert_eq(game_seen(bob, cast.hero, HEALTH), cuts);
    struct throng_server_stats stats = throng_server_stats(rig->server);
    cr_assert(cuts > 40 && stats.cuts == cuts && stats.resumes == cuts && !stats.restores);
    cr_assert(stats.commits_applied == stats.commits_sent && !stats.kept_bytes);
}

Test(cuts, at_any_byte_of_a_call_to_the_server_run_it_once)
{
    uint64_t sum = 0;
    for (uint32_t byte = 0; byte < 50; byte++) {
        call_up(ann, cast.hero, SERVER_RELIABLE, byte + 1);
        sum += byte + 1;
        rig->feed_is_down = true;
        for (size_t untold = 0; !untold; session_output(rig->session, &untold))
            rig_run_ms(rig, 1);
        rig_cut_feed(rig, 0, byte);
        rig_mend_feed(rig);
        cr_assert_eq(health_of(cast.hero), sum);
    }
}

Test(cuts, what_clients_did_meanwhile_is_told_in_order_and_the_state_with_it)
{
    rig_cut_feed(rig, 0, 0);
    cr_assert_eq(throng_server_state(rig->server), THRONG_SERVER_AWAY);
    call_up(ann, cast.hero, SERVER_RELIABLE, 3);
    cr_assert(world_kick(rig->world, 8));
    rig_join(rig, 9);
    game_frames(rig, SECOND);
    HAS_HEARD(SIMULATION, "away");
    rig_mend_feed(rig);
    HAS_HEARD(SIMULATION, "attached, left 8 kicked, joined 9, ready 9 0");
    cr_assert_eq(health_of(cast.hero), 3);
}

Test(cuts, commits_merge_while_the_appliance_is_away)
{
    rig_cut_feed(rig, 0, 0);
    for (uint64_t frame = 1; frame <= 1000; frame++) {
        game_set(rig, cast.hero, HEALTH, throng_uint(frame));
        expect_ok(throng_server_commit(rig->server));
    }
    game_set(rig, cast.hero, HEALTH, throng_uint(0));
    cr_assert_lt(throng_server_stats(rig->server).kept_bytes, 100);
    uint64_t commits = world_status(rig->world).commits;
    rig_mend_feed(rig);
    cr_assert_eq(world_status(rig->world).commits, commits + 1);
    rig_run_ms(rig, 1000);
    HAS_HEARD(bob, "update hero health");
    cr_assert_eq(game_seen(bob, cast.hero, HEALTH), 1000);
}

Test(cuts, after_a_lost_stream_clients_get_only_the_differences)
{
    game_set(rig, cast.hero, HEALTH, throng_uint(9));
    expect_ok(throng_server_commit(rig->server));
    lose_stream();
    call_down(cast.hero, OWNER_RELIABLE, 1);
    rig_commit(rig);
    rig_mend_feed(rig);
    HAS_HEARD(SIMULATION, "away, restoring, load 7 Keep, load 8 Keep, ready 7 0, ready 8 0, "
                          "greeted, attached");
    HEARS(ann, "update hero health, call hero tell");
    HEARS(bob, "update hero health");
    cr_assert_eq(throng_server_stats(rig->server).commits_abandoned, 1);
}

static void await_refusal(const struct player *player, const char *words)
{
    AWAIT(throng_client_reason(player->client) == THRONG_DISCONNECT_REFUSED);
    cr_assert(strstr(throng_client_refusal(player->client), words));
}

/* Its last commit is applied or not, and the simulation cannot tell which. */
static void abandon_commit(bool is_applied)
{
    expect_ok(throng_server_commit(rig->server));
    session_cap_output(rig->session, 1);
    rig_cut_feed(rig, is_applied ? SIZE_MAX : 0, 0);
}

Test(cuts, a_reliable_call_of_an_abandoned_commit_runs_once_and_in_order)
{
    for (int is_applied = false; is_applied <= true; is_applied++) {
        call_down(cast.shield, OWNER_RELIABLE, 1);
        abandon_commit(is_applied);
        call_down(cast.hero, OWNER_RELIABLE, 2);
        rig_commit(rig);
        rig_mend_feed(rig);
        HEARS(ann, "call shield tell, call hero tell");
        HAS_HEARD(bob, "");
    }
    cr_assert_eq(throng_server_stats(rig->server).restores, 2);
}

Test(cuts, so_does_one_on_an_actor_that_has_ended_which_is_then_let_go)
{
    for (int is_applied = false; is_applied <= true; is_applied++) {
        throng_actor bomb = spawn_named(plain, "bomb"), fuse = spawn_within(bomb, plain, "fuse");
        HEARS(bob, "spawn bomb, spawn fuse");
        call_down(fuse, ALL_RELIABLE, 1);
        destroy(bomb);
        abandon_commit(is_applied);
        rig_mend_feed(rig);
        HEARS(bob, "call fuse announce, despawn fuse destroyed, despawn bomb destroyed");
        cr_assert_eq(rig->server->roster.population, world_status(rig->world).actors);
    }
    cr_assert(!transcript_count(SIMULATION, "lost not_found"));
}

Test(cuts, a_call_whose_owner_has_changed_ends_only_the_connection_that_lacks_it)
{
    for (int is_applied = true; is_applied >= false; is_applied--) {
        give_to(cast.hero, ann);
        call_down(cast.shield, OWNER_RELIABLE, 1);
        abandon_commit(is_applied);
        give_to(cast.hero, bob);
        rig_commit(rig);
        rig_mend_feed(rig);
        game_frames(rig, SECOND);
        cr_assert_eq(world_is_connected(rig->world, ann->id), is_applied);
    }
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_CUT_OFF);
    cr_assert_eq(transcript_count(ann, "call shield tell"), 1);
    cr_assert(world_is_connected(rig->world, bob->id) &&
              !transcript_count(bob, "call shield tell"));
}

Test(cuts, more_abandoned_calls_than_are_kept_end_every_connection)
{
    throng_actor nobodys = spawn_named(plain, "crate");
    struct throng_value args[ARGUMENTS];
    call_arguments((struct call){OWNER_RELIABLE, .size = 60000}, args);
    call_down(cast.hero, OWNER_RELIABLE, 1);
    for (size_t size = 0; size <= MAX_BACKLOG_BYTES; size += 60000)
        expect_ok(throng_server_call(rig->server, nobodys, OWNER_RELIABLE, args, ARGUMENTS));
    abandon_commit(false);
    rig_mend_feed(rig);
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_CUT_OFF);
    cr_assert_eq(world_calls_cut_off(rig->world), 2);
}

Test(cuts, a_lost_stream_repeats_a_kick_and_spares_all_who_lack_no_reliable_call)
{
    call_down(cast.hero, ALL_RELIABLE, 1);
    rig_commit(rig);
    call_down(cast.hero, ALL_UNRELIABLE, 2);
    expect_ok(throng_server_kick(rig->server, bob->id));
    expect_ok(throng_server_commit(rig->server));
    lose_stream();
    call_down(cast.hero, ALL_RELIABLE, 3);
    expect_ok(throng_server_kick(rig->server, ann->id)); /* and never committed */
    rig_mend_feed(rig);
    cr_assert(world_is_connected(rig->world, ann->id));
    await_refusal(bob, "the game has ended");
}

Test(cuts, after_a_lost_stream_the_game_learns_who_and_what_is_gone)
{
    uint8_t operation[1 + 8];
    put_u64(put_u8(operation, OPERATION_DESTROY), throng_server_guid(rig->server, cast.spy));
    lose_stream();
    struct source *operator_ = world_attach(rig->world, &(struct source_events){0});
    cr_assert(world_commit(rig->world, operator_, operation, sizeof operation, rig->now.us,
                           &(struct receipt){0}, NULL));
    world_detach(rig->world, operator_);
    cr_assert(world_kick(rig->world, 8));
    rig_join(rig, 7);
    rig_run_ms(rig, 100);
    rig_mend_feed(rig);
    HAS_HEARD(SIMULATION, "away, restoring, left 7 shutdown, joined 7, ready 7 0, left 8 shutdown, "
                          "greeted, lost not_found, attached");
}

Test(cuts, a_call_that_ran_and_was_not_committed_does_not_run_again_on_a_new_stream)
{
    call_up(ann, cast.hero, SERVER_RELIABLE, 3);
    rig_run_ms(rig, 1000);
    cr_assert_eq(health_of(cast.hero), 3);
    lose_stream();
    call_up(ann, cast.hero, SERVER_RELIABLE, 4);
    rig_run_ms(rig, 1000);
    rig_mend_feed(rig);
    cr_assert_eq(throng_server_stats(rig->server).restores, 1);
    cr_assert_eq(health_of(cast.hero), 3 + 4);
    rig_commit(rig);
    take_up(0);
    cr_assert_eq(health_of(cast.hero), 3 + 4);
}

Test(admitting, an_admission_in_a_commit_that_was_abandoned_holds, .fini = story_stop)
{
    struct rig_options options = rig_defaults();
    options.model.await_admission = true;
    story_start_alone(options);
    ann = story_dial(7, (struct throng_client_options){0});
    AWAIT(rig->joins);
    expect_ok(throng_server_admit(rig->server, 7, 4));
    expect_ok(throng_server_commit(rig->server));
    lose_stream();
    rig_mend_feed(rig);
    HEARS(ann, "enter 4, synced");
}
