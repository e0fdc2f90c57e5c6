/* Faults that other replication systems shipped: calls out of step with their actors. */
#include "tests/sim/rig/calls.h"

TestSuite(scenarios_of_calls, .init = calls_start, .fini = calls_stop);

static void expect_last_words(struct player *player, uint32_t number)
{
    expect_calls(record_of(player), number, 1);
    const struct heard *heard = record_of(player)->calls;
    cr_assert_eq(heard->health, number);
    cr_assert_eq(player->event_count, 2);
    cr_assert_eq(heard->event_count, 1);
    cr_assert(player->events[0].what == SPAWNED && player->events[0].guid == heard->actor);
    cr_assert(player->events[1].what == DESPAWNED && player->events[1].guid == heard->actor);
    cr_assert_eq(player->events[1].reason, THRONG_DESPAWN_DESTROYED);
    player->event_count = 0;
}

/* First with a class that nobody has heard of; then each packet and each ack is lost in turn. */
Test(scenarios_of_calls, last_words)
{
    for (uint32_t turn = 0; turn < 8; turn++) {
        throng_actor actor = game_spawn(rig, plain, 1, 0);
        game_set(rig, actor, HEALTH, throng_uint(turn + 1));
        call_down(actor, ALL_RELIABLE, turn + 1);
        expect_ok(throng_server_destroy_actor(rig->server, actor));
        game_frames(rig, turn / 2);
        frame_without(turn % 2 ? &ann->up : &ann->down);
        expect_traffic_to_stop();
        expect_last_words(ann, turn + 1);
        expect_last_words(bob, turn + 1);
    }
}

Test(scenarios_of_calls, absent_target)
{
    throng_actor actor = spawn_held(ann), target = game_spawn(rig, plain, 1, 0);
    hide_from(target, ann, true);
    expect_ok(try_down(actor, (struct call){OWNER_RELIABLE, 1, .about = target}));
    game_frames(rig, 2);
    uint64_t guid = throng_server_guid(rig->server, target);
    expect_calls(record_of(ann), 1, 1);
    cr_assert_eq(record_of(ann)->calls[0].call.about, guid);
    EXPECT_HOLDERS(target, BOB);

    expect_ok(try_down(actor, (struct call){OWNER_RELIABLE, 2, .about = target}));
    expect_ok(throng_server_destroy_actor(rig->server, target));
    game_frames(rig, 2);
    expect_calls(record_of(ann), 2, 1);
    cr_assert_null(throng_client_find(ann->client, record_of(ann)->calls[0].call.about));

    struct call call = {SERVER_RELIABLE, 3, .about = guid};
    cr_assert_eq(try_up(ann, game_replica(ann, actor), call), THRONG_OK);
    game_frames(rig, 2);
    expect_calls(&simulation, 3, 1);
}

/* Holds back a packet each way, with calls of both kinds. */
static void hold_back_calls(throng_actor actor, struct packet *down, struct packet *up)
{
    ann->up.loss = ann->down.loss = 1;
    call_up(ann, actor, SERVER_RELIABLE, 1);
    call_up(ann, actor, SERVER_UNRELIABLE, 2);
    rig_run_ms(rig, 1);
    *up = ann->last_up;
    call_down(actor, OWNER_RELIABLE, 3);
    call_down(actor, OWNER_UNRELIABLE, 4);
    rig_frame(rig);
    *down = ann->last_down;
}

Test(scenarios_of_calls, reused_slot)
{
    struct packet down, up;
    throng_actor e = spawn_held(ann);
    uint64_t guid = throng_server_guid(rig->server, e);
    hold_back_calls(e, &down, &up);
    expect_ok(throng_server_destroy_actor(rig->server, e));
    rig_frame(rig);
    ann->up.loss = ann->down.loss = 0;
    game_frames(rig, 20);
    throng_actor f = spawn_held(ann);
    hand_over(ann, &down);
    cr_assert_eq(rig_inject(ann, up.data, up.size), COUNTER_DATAGRAMS_HANDLED);
    expect_traffic_to_stop();
    expect_calls(record_of(ann), 3, 1);
    cr_assert_eq(record_of(ann)->calls[0].actor, guid);
    expect_calls(&simulation, 0, 0);
    cr_assert_eq(world_status(rig->world).calls_not_owned, 2);

    hold_back_calls(f, &down, &up);
    expect_ok(throng_server_kick(rig->server, ann->id));
    game_frames(rig, 10);
    struct player *heir = calls_join(ann->id);
    hand_over(heir, &down);
    cr_assert_neq(rig_inject(heir, up.data, up.size), COUNTER_DATAGRAMS_HANDLED);
    call_down(f, OWNER_RELIABLE, 5);
    call_up(heir, f, SERVER_RELIABLE, 6);
    expect_traffic_to_stop();
    expect_calls(record_of(heir), 5, 1);
    expect_calls(&simulation, 6, 1);
}

Test(scenarios_of_calls, new_owner)
{
    throng_actor actor = spawn_held(ann);
    game_set(rig, actor, SECRET, throng_uint(1));
    call_down(actor, OWNER_RELIABLE, 1);
    ann->up.delay_ms = 100;
    call_up(ann, actor, SERVER_RELIABLE, 10);
    call_up(ann, actor, SERVER_UNRELIABLE, 11);
    frame_without(&ann->down);

    give_to(actor, bob);
    game_set(rig, actor, SECRET, throng_uint(2));
    call_down(actor, OWNER_RELIABLE, 2);
    frame_without(&ann->down);
    call_up(bob, actor, SERVER_RELIABLE, 12);
    expect_traffic_to_stop();

    expect_calls(record_of(ann), 1, 1);
    cr_assert_neq(record_of(ann)->calls[0].secret.as.natural, 2);
    cr_assert_eq(throng_replica_get(game_replica(ann, actor), SECRET).kind, THRONG_KIND_NONE);
    expect_calls(record_of(bob), 2, 1);
    cr_assert_eq(record_of(bob)->calls[0].secret.as.natural, 2);
    expect_calls(&simulation, 12, 1);
    cr_assert_eq(world_status(rig->world).calls_not_owned, 2);
}

/* At one update a second, only the call makes the actor due. */
Test(scenarios_of_calls, rpc_before_state)
{
    throng_actor actor = game_spawn(rig, slow, 1, 0);
    struct record *record = record_of(ann);
    game_frames(rig, 5);
    for (uint32_t x = 1; x < 20; x++) {
        game_set(rig, actor, HEALTH, throng_uint(x));
        call_down(actor, ALL_RELIABLE, x);
        frame_without(&ann->down);
        game_frames(rig, 15);
        expect_calls(record, x, 1);
        cr_assert_eq(record->calls[0].health, x);

        game_set(rig, actor, HEALTH, throng_uint(100 + x));
        call_down(actor, ALL_UNRELIABLE, x);
        rig_frame(rig);
        expect_calls(record, x, 1);
        cr_assert_eq(record->calls[0].health, 100 + x);
    }
}

/* A record and a call that do not share a packet, of which either may be lost. */
Test(scenarios_of_calls, an_unreliable_call_is_dropped_rather_than_run_before_its_state)
{
    struct rig_options options = rig_defaults();
    options.model.loss_tolerance = 1; /* or too few calls would be sent to show anything */
    calls_stop();
    calls_start_with(options);
    throng_actor actor = spawn_held(ann);
    ann->down.loss = 0.3;
    for (uint32_t x = 1; x <= 200; x++) {
        char name[900] = {0};
        memset(name, 'a' + (int)(x % 26), sizeof name - 1);
        game_set(rig, actor, NAME, throng_string(name));
        game_set(rig, actor, HEALTH, throng_uint(x));
        expect_ok(try_down(actor, (struct call){OWNER_UNRELIABLE, x, .size = 900}));
        rig_frame(rig);
    }
    const struct record *record = record_of(ann);
    cr_assert_gt(record->count, 50);
    for (uint32_t i = 0; i < record->count; i++)
        cr_assert_geq(record->calls[i].health, record->calls[i].call.number);
}
