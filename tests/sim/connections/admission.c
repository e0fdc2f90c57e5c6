/* A simulation that admits each client to a space, or refuses it. */
#include "tests/sim/rig/story.h"

static const struct throng_client_options eager;

static void admit(const struct player *player, uint32_t space)
{
    expect_ok(throng_server_admit(rig->server, player->id, space));
}

static void start_awaiting(void)
{
    struct rig_options options = rig_defaults();
    options.model.await_admission = true;
    story_start_alone(options);
    ann = story_dial(7, eager);
    AWAIT(rig->joins == 1 && throng_client_state(ann->client) == THRONG_CLIENT_CONNECTED);
}

TestSuite(await_admission, .init = start_awaiting, .fini = story_stop);

Test(await_admission, a_client_gets_nothing_until_it_is_admitted_and_then_only_that_space)
{
    throng_actor own = spawn_named(global, "lobby");
    give_trait(spawn_named(plain, "arena"), THRONG_TRAIT_SPACE, 4);
    give_to(own, ann);
    call_down(own, OWNER_RELIABLE, 1);
    call_down(own, ALL_RELIABLE, 2);
    game_frames(rig, 20 * SECOND); /* longer than its token's timeout */
    HAS_HEARD(ann, "");
    HAS_HEARD(SIMULATION, "");
    cr_assert_eq(wiretap_bytes(ann), 0);

    admit(ann, 4);
    HEARS(ann, "enter 4, spawn arena, synced");
    HEARS(SIMULATION, "ready 7 4");
    cr_assert_eq(wiretap_count(ann, "lobby"), 0);
}

Test(await_admission, an_admission_is_for_one_connection_and_not_for_the_next)
{
    spawn_named(plain, "lobby");
    admit(ann, 0);
    HEARS(ann, "enter 0, spawn lobby, synced");

    /* The simulation speaks of the old connection while the new one is being granted. */
    admit(ann, 0);
    struct player *again = rig_dial_with(rig, ann->id, eager);
    cr_assert_eq(rig_await(again), THRONG_DISCONNECT_NONE);
    game_frames(rig, SECOND);
    cr_assert_eq(wiretap_bytes(again), 0);
    admit(again, 0);
    AWAIT(throng_client_is_synced(again->client));
    cr_assert_eq(throng_client_replica_count(again->client), 1);
}

Test(await_admission, a_refusal_reaches_the_client_in_words_and_nothing_else_does)
{
    spawn_named(global, "lobby");
    expect_ok(throng_server_refuse(rig->server, ann->id, "Salle pleine, désolé"));
    AWAIT(rig->leaves == 1);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_REFUSED);
    cr_assert_str_eq(throng_client_refusal(ann->client), "Salle pleine, désolé");
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_REFUSED);
    HAS_HEARD(ann, "");
    cr_assert_eq(wiretap_count(ann, "lobby"), 0);
}

Test(await_admission, a_refusal_may_have_127_bytes_and_no_more)
{
    char words[THRONG_MAX_REFUSAL_BYTES + 2] = {0};
    memset(words, 'x', sizeof words - 1);
    cr_assert_neq(throng_server_refuse(rig->server, ann->id, words), THRONG_OK);
    cr_assert(strstr(throng_server_error(rig->server), "127"));
    expect_ok(throng_server_refuse(rig->server, ann->id, words + 1));
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_REFUSED);
    cr_assert_str_eq(throng_client_refusal(ann->client), words + 1);
}

static void refuse_or_admit(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user;
    (void)user_data;
    expect_ok(client_id == 7 ? throng_server_admit(rig->server, client_id, 2)
                             : throng_server_refuse(rig->server, client_id, "banned"));
    expect_ok(throng_server_commit(rig->server));
}

/* The answer is then at the shard before the client has finished its handshake. */
Test(admission_at_once, the_joined_callback_may_admit_or_refuse, .fini = story_stop)
{
    struct rig_options options = rig_defaults();
    options.model.await_admission = true;
    options.callbacks.joined = refuse_or_admit;
    story_start_alone(options);
    ann = story_dial(7, eager);
    bob = story_dial(8, eager);
    ann->down.delay_ms = bob->down.delay_ms = 80;
    HEARS(ann, "enter 2, synced");
    cr_assert_eq(throng_client_reason(bob->client), THRONG_DISCONNECT_REFUSED);
    cr_assert_str_eq(throng_client_refusal(bob->client), "banned");
}
