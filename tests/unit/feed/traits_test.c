/* The server SDK's traits, links, hidings, viewers and kicks, also while the feed is full. */
#include <math.h>

#include "protocol/feed.h"
#include "tests/unit/feed/rig.h"

enum {
    ANN = 7,
    BOB = 8,
    TRAIT_BYTES = 18,
};

static struct simulation *game;
static struct throng_server *server;

static void start(void)
{
    rig_start(1000);
    game = simulation_attach();
    server = game->server;
    rig_join(ANN);
    rig_join(BOB);
    assert_ok(throng_server_view_point(server, ANN, 0, 0, 0, 0));
    assert_ok(throng_server_view_point(server, BOB, 0, 0, 0, 0));
    commit(game);
}

TestSuite(traits, .init = start, .fini = rig_stop);

static enum verdict verdict(uint64_t client_id, throng_actor actor)
{
    return world_explain(world, client_id, throng_server_guid(server, actor)).verdict;
}

static uint64_t parent_in_world(throng_actor actor)
{
    struct actor_info info;
    cr_assert(world_find_actor(world, throng_server_guid(server, actor), &info));
    return info.parent;
}

static enum throng_status set_space(throng_actor actor, int64_t space)
{
    return throng_server_set_trait(server, actor, THRONG_TRAIT_SPACE, throng_int(space));
}

static enum throng_status set_client_space(uint64_t client_id, int64_t space)
{
    return throng_server_set_client_trait(server, client_id, THRONG_CLIENT_TRAIT_SPACE,
                                          throng_int(space));
}

static enum throng_status attach(throng_actor actor, throng_actor parent)
{
    return throng_server_set_trait(server, actor, THRONG_TRAIT_PARENT, throng_reference(parent));
}

static enum throng_status give(throng_actor actor, throng_actor owner)
{
    return throng_server_set_trait(server, actor, THRONG_TRAIT_OWNER_ACTOR,
                                   throng_reference(owner));
}

/* Leaves an empty commit unsent, so that those after it merge. */
static void stall(void)
{
    assert_ok(throng_server_commit(server));
}

/* Ends the stall. Returns the operations of the merged commit, which is not carried yet. */
static struct reader merged(void)
{
    size_t size;
    carry_up(game);
    const uint8_t *data = throng_server_output(server, &size);
    return reader_of(data + FEED_HEADER_BYTES, size - FEED_HEADER_BYTES);
}

static size_t merged_bytes(void)
{
    struct reader operations = merged();
    return reader_left(&operations);
}

Test(traits, a_trait_is_sent_only_when_it_changes)
{
    throng_actor crate = spawn_crate(game, 0);
    commit(game);
    assert_ok(set_space(crate, 0));
    cr_assert_eq(commit(game), 0);
    assert_ok(set_space(crate, 3));
    cr_assert_eq(commit(game), TRAIT_BYTES);
    cr_assert_eq(verdict(ANN, crate), VERDICT_OTHER_SPACE);
    assert_ok(set_space(crate, 3));
    cr_assert_eq(commit(game), 0);
}

Test(traits, the_last_committed_value_wins_and_nothing_after_it_is_sent)
{
    throng_actor crate = spawn_crate(game, 0);
    commit(game);
    stall();
    for (int space = 1; space <= 100; space++) {
        assert_ok(set_space(crate, space));
        assert_ok(set_client_space(ANN, space));
        assert_ok(set_client_space(BOB, space));
        assert_ok(throng_server_hide(server, crate, ANN, space % 2));
        assert_ok(throng_server_hide(server, crate, BOB, true));
        assert_ok(throng_server_commit(server));
    }
    assert_ok(set_space(crate, 500));
    assert_ok(set_client_space(BOB, 500));
    assert_ok(throng_server_hide(server, crate, BOB, false));
    assert_ok(throng_server_kick(server, ANN));
    cr_assert_eq(merged_bytes(), 5UL * TRAIT_BYTES); /* a hiding is as long */
    settle(game);
    cr_assert_eq(verdict(ANN, crate), VERDICT_IN_RANGE);
    cr_assert_eq(verdict(BOB, crate), VERDICT_HIDDEN_FROM_CLIENT);

    commit(game);
    cr_assert_eq(verdict(BOB, crate), VERDICT_IN_RANGE);
    cr_assert_not(world_is_connected(world, ANN));
    cr_assert(game->news.left == 1 && game->news.reason == THRONG_DISCONNECT_KICKED);
}

Test(traits, each_viewer_keeps_a_view_of_its_own)
{
    throng_actor crates[THRONG_MAX_VIEWERS];
    for (unsigned i = 0; i < THRONG_MAX_VIEWERS; i++) {
        crates[i] = spawn_crate(game, 0);
        assert_ok(throng_server_set(server, crates[i], POSITION, throng_vec3(1000.0 * i, 0, 0)));
        assert_ok(throng_server_viewer_point(server, ANN, i, 1000.0 * i, 0, 0, 0));
    }
    assert_ok(throng_server_viewer_actor(server, ANN, 1, crates[1]));
    assert_ok(throng_server_viewer_actor(server, ANN, 2, 0));
    commit(game);
    cr_assert_eq(verdict(ANN, crates[0]), VERDICT_IN_RANGE);
    cr_assert_eq(verdict(ANN, crates[1]), VERDICT_VIEW_TARGET);
    cr_assert_eq(verdict(ANN, crates[2]), VERDICT_OUT_OF_RANGE);
    cr_assert_eq(verdict(ANN, crates[3]), VERDICT_IN_RANGE);
}

Test(traits, a_link_to_an_actor_that_came_and_went_unsent_is_none)
{
    throng_actor rider = spawn_crate(game, 0), horse = spawn_crate(game, 0);
    assert_ok(attach(rider, horse));
    commit(game);
    cr_assert_eq(parent_in_world(rider), throng_server_guid(server, horse));

    stall();
    for (int frame = 0; frame < 5000; frame++) {
        throng_actor rocket = spawn_crate(game, 0);
        attach(rider, rocket);
        throng_server_hide(server, rocket, ANN, true);
        throng_server_commit(server);
        throng_server_destroy_actor(server, rocket);
        throng_server_commit(server);
    }
    cr_assert_eq(merged_bytes(), TRAIT_BYTES);
    throng_actor next_in_its_place = spawn_crate(game, 0);
    assert_ok(attach(next_in_its_place, rider));
    commit(game);
    cr_assert_eq(parent_in_world(rider), 0);
}

Test(traits, a_sleep_holds_only_if_no_later_commit_changes_the_actor)
{
    throng_actor crate = spawn_crate(game, 0);
    commit(game);
    stall();
    assert_ok(throng_server_force_update(server, crate));
    assert_ok(throng_server_commit(server));
    assert_ok(throng_server_sleep(server, crate));
    assert_ok(throng_server_commit(server));
    struct reader in = merged();
    cr_assert(read_u8(&in) == OPERATION_SLEEP && read_u64(&in) == crate && reader_finished(&in));
    settle(game);

    stall();
    assert_ok(throng_server_sleep(server, crate));
    assert_ok(throng_server_commit(server));
    assert_ok(set_space(crate, 1));
    assert_ok(throng_server_commit(server));
    in = merged();
    read_span(&in, TRAIT_BYTES);
    cr_assert(read_u8(&in) == OPERATION_FORCE_UPDATE && read_u64(&in) == crate);
    cr_assert(reader_finished(&in));
}

Test(traits, a_loop_of_any_mix_of_links_is_refused_until_it_is_broken)
{
    throng_actor a = spawn_crate(game, 0), b = spawn_crate(game, 0), c = spawn_crate(game, 0);
    assert_refused(attach(a, a), THRONG_INVALID, "that parent would close a loop");
    assert_ok(attach(a, b));
    assert_ok(give(b, c));
    assert_ok(throng_server_set_trait(server, c, THRONG_TRAIT_INSTIGATOR, throng_reference(a)));
    commit(game);
    assert_refused(attach(c, a), THRONG_INVALID, "that parent would close a loop");
    assert_refused(give(c, a), THRONG_INVALID, "that owner_actor would close a loop");
    cr_assert_eq(commit(game), 0);

    assert_ok(throng_server_destroy_actor(server, b));
    assert_ok(attach(c, a));
    commit(game);
    cr_assert(parent_in_world(a) == 0 && parent_in_world(c) == throng_server_guid(server, a));
}

/* There are more paths down this ladder than a search could ever try one by one. */
Test(traits, a_loop_is_found_in_long_chains_that_meet_again)
{
    throng_actor bottom = spawn_crate(game, 0), below = bottom, top = spawn_crate(game, 0);
    for (int rung = 0; rung < 500; rung++) {
        throng_actor next = spawn_crate(game, 0);
        assert_ok(attach(next, top));
        assert_ok(give(next, below));
        below = top;
        top = next;
    }
    assert_refused(attach(bottom, top), THRONG_INVALID, "loop");
    throng_actor apart = spawn_crate(game, 0);
    assert_ok(attach(spawn_crate(game, 0), apart));
    assert_ok(attach(apart, top));
}

Test(traits, a_bad_call_is_refused_and_changes_nothing)
{
    throng_actor crate = spawn_crate(game, 0), gone = spawn_crate(game, 0);
    assert_ok(throng_server_destroy_actor(server, gone));
    commit(game);
    const char *dead = "not the handle of a living actor";
    assert_refused(set_space(gone, 1), THRONG_NOT_FOUND, dead);
    assert_refused(attach(crate, gone), THRONG_NOT_FOUND, dead);
    assert_refused(give(crate, throng_server_guid(server, crate)), THRONG_NOT_FOUND, dead);
    assert_refused(throng_server_hide(server, gone, ANN, true), THRONG_NOT_FOUND, dead);
    assert_refused(throng_server_force_update(server, gone), THRONG_NOT_FOUND, dead);
    assert_refused(throng_server_sleep(server, gone), THRONG_NOT_FOUND, dead);

    assert_refused(set_space(crate, -1), THRONG_INVALID, "space is 0, or from 1 to 4294967295");
    assert_refused(set_client_space(ANN, INT64_MAX), THRONG_INVALID, "space is 0, or from");
    assert_refused(throng_server_set_trait(server, crate, THRONG_TRAIT_HIDDEN, throng_int(1)),
                   THRONG_INVALID, "hidden takes a bool");
    assert_refused(
        throng_server_set_trait(server, crate, THRONG_TRAIT_CULL_DISTANCE, throng_real(NAN)),
        THRONG_INVALID, "cull_distance is 0, or from");
    assert_refused(throng_server_set_trait(server, crate, 99, throng_int(1)), THRONG_INVALID,
                   "an actor has no trait number 99");
    assert_refused(throng_server_set_client_trait(server, ANN, -1, throng_int(1)), THRONG_INVALID,
                   "a client has no trait number -1");
    assert_refused(throng_server_viewer_actor(server, ANN, 4, crate), THRONG_INVALID,
                   "viewers 0 to 3, and no viewer 4");
    assert_refused(throng_server_viewer_point(server, ANN, 256, 0, 0, 0, 0), THRONG_INVALID,
                   "no viewer 256");

    const char *nobody = "THRONG_NO_CLIENT";
    assert_refused(set_client_space(THRONG_NO_CLIENT, 1), THRONG_INVALID, nobody);
    assert_refused(throng_server_hide(server, crate, THRONG_NO_CLIENT, true), THRONG_INVALID,
                   nobody);
    assert_refused(throng_server_kick(server, THRONG_NO_CLIENT), THRONG_INVALID, nobody);
    cr_assert_eq(commit(game), 0);
}

Test(traits, past_the_limit_only_what_already_waits_can_be_set)
{
    for (uint64_t client_id = 0; client_id < MAX_CLIENTS; client_id++)
        throng_server_kick(server, client_id);
    assert_refused(set_client_space(ANN, 1), THRONG_LIMIT, "at most 1048576 views, client traits");
    assert_ok(throng_server_kick(server, ANN));
    commit(game);
    assert_ok(set_client_space(ANN, 1));
}
