/* Who gets a call from the simulation, and who never does. */
#include "tests/sim/rig/calls.h"

TestSuite(audience, .init = calls_start, .fini = calls_stop);

static uint32_t calls_made;

/* Calls `reliable` and its unreliable twin in this frame. Those in the set get both, once. */
static void expect_audience(throng_actor actor, enum rpc reliable, unsigned audience)
{
    uint32_t number = ++calls_made;
    call_down(actor, reliable, number);
    call_down(actor, reliable + 1, number);
    game_frames(rig, 10);
    for (unsigned i = 0; i < 2; i++) {
        struct record *record = record_of(&rig->players[i]);
        cr_assert_eq(record->count, audience & 1U << i ? 2 : 0, "player %u got %u of pair %u", i,
                     record->count, number);
        for (uint32_t n = 0; n < record->count; n++) {
            cr_assert_eq(record->calls[n].call.number, number);
            cr_assert_eq(record->calls[n].actor, throng_server_guid(rig->server, actor));
            cr_assert_eq(record->calls[n].call.rpc & ~1U, reliable);
        }
        cr_assert(!record->count || record->calls[0].call.rpc != record->calls[1].call.rpc);
        record->count = 0;
    }
}

Test(audience, an_owner_call_goes_to_the_owner_alone_however_far)
{
    throng_actor actor = spawn_held(NULL);
    expect_audience(actor, OWNER_RELIABLE, NOBODY);
    give_to(actor, ann);
    expect_audience(actor, OWNER_RELIABLE, ANN);

    throng_actor weapon = spawn_linked(personal, THRONG_TRAIT_OWNER_ACTOR, actor);
    expect_audience(weapon, OWNER_RELIABLE, ANN);
    give_to(actor, bob);
    expect_audience(weapon, OWNER_RELIABLE, BOB);
}

Test(audience, rule_0_shuts_out_even_the_owner_and_at_once)
{
    for (enum rpc rpc = OWNER_RELIABLE; rpc <= ALL_RELIABLE; rpc += 2) {
        throng_actor actor = spawn_held(ann);
        hide_from(actor, ann, true);
        expect_audience(actor, rpc, rpc == ALL_RELIABLE ? BOB : NOBODY);

        actor = spawn_held(ann);
        give_trait(actor, THRONG_TRAIT_SPACE, 2);
        expect_audience(actor, rpc, NOBODY);

        actor = spawn_held(ann);
        give_trait(actor, THRONG_TRAIT_GROUPS, 4);
        give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, 6);
        expect_audience(actor, rpc, rpc == ALL_RELIABLE ? BOB : NOBODY);
    }
}

Test(audience, a_multicast_goes_to_those_to_whom_the_actor_is_relevant)
{
    game_view(bob, 200, 0);
    expect_audience(game_spawn(rig, plain, 49, 0), ALL_RELIABLE, ANN);
    expect_audience(game_spawn(rig, plain, 51, 0), ALL_RELIABLE, BOTH);
    expect_audience(game_spawn(rig, plain, FAR, 0), ALL_RELIABLE, NOBODY);
    expect_audience(game_spawn(rig, global, FAR, 0), ALL_RELIABLE, BOTH);
    expect_audience(throng_server_spawn(rig->server, personal, bob->id), ALL_RELIABLE, BOB);
    expect_audience(spawn_linked(plain, THRONG_TRAIT_PARENT, game_spawn(rig, plain, 1, 0)),
                    ALL_RELIABLE, ANN);
}

Test(audience, a_multicast_lingers_with_interest_but_not_with_entitlement)
{
    throng_actor actor = spawn_held(NULL);
    game_view(bob, 151, 0);
    game_frames(rig, 30);
    expect_audience(actor, ALL_RELIABLE, BOTH);
    game_frames(rig, 5 * 30);
    expect_audience(actor, ALL_RELIABLE, ANN);
    give_trait(actor, THRONG_TRAIT_HIDDEN, true);
    expect_audience(actor, ALL_RELIABLE, NOBODY);
}

Test(audience, a_reliable_multicast_does_not_wait_for_its_actor_to_be_noticed)
{
    for (uint32_t phase = 0; phase < 5; phase++) {
        throng_actor actor = game_spawn(rig, plain, 151, 0);
        game_frames(rig, 10 + phase);
        game_move(rig, actor, 149, 0);
        call_down(actor, ALL_RELIABLE, phase);
        rig_frame(rig);
        expect_calls(record_of(ann), phase, 1);
    }
}

Test(audience, a_multicast_is_not_kept_for_those_who_come_later)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    hide_from(actor, bob, true);
    expect_audience(actor, ALL_RELIABLE, ANN);
    hide_from(actor, bob, false);
    struct player *cat = calls_join(9);
    EXPECT_HOLDERS(actor, BOTH);
    cr_assert_not_null(game_replica(cat, actor));
    cr_assert_eq(record_of(bob)->count + record_of(cat)->count, 0);
}

Test(audience, each_commit_between_two_passes_calls_its_own_owner)
{
    throng_actor actor = spawn_held(ann);
    call_down(actor, OWNER_RELIABLE, 1);
    rig_commit(rig);
    call_down(actor, OWNER_RELIABLE, 2);
    give_to(actor, bob);
    game_set(rig, actor, SECRET, throng_uint(5));
    game_frames(rig, 5);
    expect_calls(record_of(ann), 1, 1);
    expect_calls(record_of(bob), 2, 1);
    cr_assert_neq(record_of(ann)->calls[0].secret.as.natural, 5);
    cr_assert_eq(record_of(bob)->calls[0].secret.as.natural, 5);
}

Test(audience, an_owner_gets_its_call_though_both_change_space_before_the_pass)
{
    throng_actor actor = spawn_held(ann);
    call_down(actor, OWNER_RELIABLE, 1);
    rig_commit(rig);
    give_trait(actor, THRONG_TRAIT_SPACE, 5);
    throng_server_set_client_trait(rig->server, ann->id, THRONG_CLIENT_TRAIT_SPACE, throng_uint(5));
    game_frames(rig, 3);
    expect_calls(record_of(ann), 1, 1);
}

Test(audience, a_multicast_is_for_those_of_its_commit_though_another_comes_before_the_pass)
{
    throng_actor actor = spawn_held(NULL);
    hide_from(actor, bob, true);
    call_down(actor, ALL_RELIABLE, 1);
    rig_commit(rig);
    hide_from(actor, ann, true);
    hide_from(actor, bob, false);
    game_set(rig, actor, HEALTH, throng_uint(5));
    expect_traffic_to_stop();
    EXPECT_HOLDERS(actor, BOB);
    expect_calls(record_of(ann), 1, 1);
    cr_assert_neq(record_of(ann)->calls[0].health, 5);
    cr_assert_eq(record_of(bob)->count, 0);
}

Test(audience, an_owner_for_one_commit_gets_its_call_and_then_loses_the_secret)
{
    throng_actor actor = spawn_held(bob);
    for (uint32_t number = 1; number < 3; number++) {
        give_to(actor, ann);
        game_set(rig, actor, SECRET, throng_uint(number));
        call_down(actor, OWNER_RELIABLE, number);
        rig_commit(rig);
        give_to(actor, bob);
        game_set(rig, actor, SECRET, throng_uint(99));
        ann->down.loss = number == 2;
        rig_frame(rig);
        ann->down.loss = 0;
        expect_traffic_to_stop();
        expect_calls(record_of(ann), number, 1);
        cr_assert_neq(record_of(ann)->calls[0].secret.as.natural, 99);
        cr_assert_eq(throng_replica_get(game_replica(ann, actor), SECRET).kind, THRONG_KIND_NONE);
    }
}

Test(audience, a_silent_client_gets_a_call_that_was_judged_before_the_actor_was_hidden)
{
    ann->frozen = true;
    game_frames(rig, 60);
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    game_set(rig, actor, HEALTH, throng_uint(1));
    call_down(actor, ALL_RELIABLE, 1);
    game_frames(rig, 2);
    hide_from(actor, ann, true);
    game_set(rig, actor, HEALTH, throng_uint(2));
    call_down(actor, ALL_RELIABLE, 2);
    game_frames(rig, 2);
    ann->frozen = false;
    expect_traffic_to_stop();
    expect_calls(record_of(ann), 1, 1);
    expect_calls(record_of(bob), 1, 2);
    cr_assert_eq(record_of(ann)->calls[0].health, 1);
    cr_assert_eq(last_event(ann)->reason, THRONG_DESPAWN_IRRELEVANT);
    EXPECT_HOLDERS(actor, BOB);
}

static void greet(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user;
    (void)user_data;
    throng_actor controller = throng_server_spawn(rig->server, personal, client_id);
    call_down(controller, OWNER_RELIABLE, (uint32_t)client_id);
    expect_ok(throng_server_commit(rig->server));
}

/* The commit comes before the newcomer has agreed on a cipher. */
Test(audience, a_call_made_in_the_joined_callback_reaches_the_newcomer)
{
    rig->options.callbacks.joined = greet;
    for (uint32_t id = 10; id < 14; id++) {
        rig_run_ms(rig, 31 + id % 4); /* so that a pass falls into each step of the handshake */
        expect_calls(record_of(calls_join(id)), id, 1);
    }
    expect_calls(record_of(ann), 0, 0);
}
