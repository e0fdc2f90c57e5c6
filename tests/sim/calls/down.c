/* How calls from the simulation travel, and what happens at their limits. */
#include "tests/sim/rig/calls.h"

enum {
    WAITING_FRAGMENTS = 4096, /* for one connection */
};

TestSuite(calls_down, .init = calls_start, .fini = calls_stop);

Test(calls_down, reliable_calls_run_once_and_in_one_order_across_actors)
{
    const throng_actor actors[] = {spawn_held(ann), spawn_held(ann), spawn_held(ann)};
    ann->up = ann->down = (struct path){.loss = 0.2, 0.2, 30, 60};
    for (uint32_t number = 0; number < 600; number++) {
        call_down(actors[number % 3], number % 2 ? OWNER_RELIABLE : ALL_RELIABLE, number);
        game_frames(rig, number % 4 == 0);
    }
    game_frames(rig, 20 * 30);
    expect_calls(record_of(ann), 0, 600);
    cr_assert_eq(record_of(bob)->count, 300);
    cr_assert_eq(rig_counter(rig, COUNTER_CALLS_QUEUED), 900);
    expect_traffic_to_stop();
}

/* A frame has as many chains as calls, so with few calls some owners share one. */
Test(calls_down, each_of_many_owners_gets_its_own_calls_and_the_multicasts_in_order)
{
    struct player *players[12];
    throng_actor actors[COUNT_OF(players)];
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        players[i] = calls_join(100 + i * i);
        actors[i] = spawn_held(players[i]);
    }
    for (uint32_t number = 0; number < 12; number += 3) {
        for (size_t i = 0; i < COUNT_OF(players); i++)
            call_down(actors[i], OWNER_RELIABLE, number);
        call_down(actors[0], ALL_RELIABLE, number + 1);
        for (size_t i = 0; i < COUNT_OF(players); i++) {
            call_down(actors[i], OWNER_RELIABLE, number + 2);
            if (i % 4 == number % 4)
                rig_frame(rig);
        }
    }
    expect_traffic_to_stop();
    for (size_t i = 0; i < COUNT_OF(players); i++)
        expect_calls(record_of(players[i]), 0, 12);
    cr_assert_eq(record_of(ann)->count, 4);
}

Test(calls_down, an_unreliable_call_is_neither_sent_again_nor_run_twice)
{
    throng_actor actor = spawn_held(ann);
    call_down(actor, ALL_UNRELIABLE, 1);
    bob->down.duplication = 1;
    frame_without(&ann->down);
    expect_traffic_to_stop();
    expect_calls(record_of(ann), 0, 0);
    expect_calls(record_of(bob), 1, 1);
    cr_assert_eq(rig_counter(rig, COUNTER_CALLS_SENT), 2);
}

Test(calls_down, unreliable_calls_beyond_the_budget_are_skipped_and_state_goes_first)
{
    throng_actor actor = spawn_held(ann);
    game_set(rig, actor, HEALTH, throng_uint(1));
    for (uint32_t number = 0; number < 100; number++)
        expect_ok(try_down(actor, (struct call){OWNER_UNRELIABLE, number, .size = 1000}));
    rig_frame(rig);
    cr_assert_eq(game_seen(ann, actor, HEALTH), 1);
    expect_traffic_to_stop();
    /* Two ticks' credit is 6,666 bytes. */
    expect_calls(record_of(ann), 0, 6);
    cr_assert_eq(rig_counter(rig, COUNTER_CALLS_SKIPPED), 94);
}

Test(calls_down, an_unreliable_call_on_an_actor_that_is_destroyed_travels_as_a_reliable_one)
{
    throng_actor actor = spawn_held(NULL);
    call_down(actor, ALL_UNRELIABLE, 1);
    expect_ok(throng_server_destroy_actor(rig->server, actor));
    frame_without(&ann->down);
    expect_traffic_to_stop();
    expect_calls(record_of(ann), 1, 1);
    cr_assert_eq(throng_client_replica_count(ann->client), 0);
}

Test(calls_down, a_call_that_makes_no_sense_fails_and_leaves_no_trace)
{
    throng_actor actor = spawn_held(ann), gone = spawn_held(ann);
    expect_ok(throng_server_destroy_actor(rig->server, gone));
    cr_assert_eq(try_down(gone, (struct call){.rpc = ALL_RELIABLE}), THRONG_NOT_FOUND);
    cr_assert_eq(try_down(actor, (struct call){.rpc = RPC_COUNT}), THRONG_NOT_FOUND);
    cr_assert_eq(try_down(actor, (struct call){.rpc = SERVER_RELIABLE}), THRONG_INVALID);
    cr_assert_eq(throng_server_call(rig->server, actor, ALL_RELIABLE, NULL, 0), THRONG_INVALID);
    call_down(actor, ALL_RELIABLE, 1);
    game_frames(rig, 5);
    expect_calls(record_of(ann), 1, 1);
}

/* Each of these is one fragment, and a tick's budget carries them. */
static void multicast_at_a_pace(throng_actor actor, uint32_t first, uint32_t count)
{
    for (uint32_t number = first; number < first + count; number++) {
        call_down(actor, ALL_RELIABLE, number);
        game_frames(rig, number % 32 == 0);
    }
    game_frames(rig, 3);
}

Test(calls_down, a_client_that_stops_acking_for_a_full_queue_loses_nothing)
{
    throng_actor actor = spawn_held(NULL);
    bob->frozen = true;
    multicast_at_a_pace(actor, 0, WAITING_FRAGMENTS);
    bob->frozen = false;
    game_frames(rig, 10 * 30);
    expect_calls(record_of(bob), 0, WAITING_FRAGMENTS);
    cr_assert_eq(rig->leaves, 0);
}

Test(calls_down, overflow_ends_only_the_client_that_stopped_acking)
{
    throng_actor actor = spawn_held(NULL);
    bob->up.loss = 1;
    multicast_at_a_pace(actor, 0, WAITING_FRAGMENTS + 1);
    game_frames(rig, 10);
    cr_assert_eq(throng_client_reason(bob->client), THRONG_DISCONNECT_OVERFLOW);
    cr_assert_eq(rig->leaves, 1);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_OVERFLOW);
    expect_calls(record_of(bob), 0, record_of(bob)->count);

    struct player *back = calls_join(bob->id);
    multicast_at_a_pace(actor, WAITING_FRAGMENTS + 1, 10);
    expect_calls(record_of(back), WAITING_FRAGMENTS + 1, 10);
    expect_calls(record_of(ann), 0, WAITING_FRAGMENTS + 11);
}

/* Each is within its own limit, but together they come to hold all of the shard's pool. */
Test(calls_down, clients_that_stop_acking_do_not_crowd_out_one_that_acks)
{
    for (uint64_t id = 10; id < 17; id++)
        calls_join(id);
    throng_actor hers = spawn_held(ann), theirs = spawn_held(NULL);
    hide_from(theirs, ann, true);
    for (uint32_t i = 1; i < rig->player_count; i++)
        rig->players[i].up.loss = 1;
    for (uint32_t number = 0; number < 7; number++)
        expect_ok(try_down(theirs, (struct call){ALL_RELIABLE, number, .size = MAX_VALUE_BYTES}));
    for (uint32_t number = 0; number < 12; number++) {
        expect_ok(try_down(theirs, (struct call){ALL_RELIABLE, number, .size = 5000}));
        rig_frame(rig);
        expect_ok(try_down(hers, (struct call){OWNER_RELIABLE, number, .size = MAX_VALUE_BYTES}));
        game_frames(rig, 30);
    }
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_NONE);
    expect_calls(record_of(ann), 0, 12);
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_OVERFLOW);
}

static void freeze_all(bool frozen)
{
    for (uint32_t i = 0; i < rig->player_count; i++)
        rig->players[i].frozen = frozen;
}

Test(calls_down, all_clients_may_stall_at_once_for_as_many_calls_as_the_setting_says)
{
    enum {
        CLIENTS = 16,
        SETTING = 200,
        SPARE = 64 * SETTING / 2 + 3 * WAITING_FRAGMENTS, /* what its spare slots lend, too */
        ROOM = SETTING + SPARE / CLIENTS,
    };
    struct rig_options options = rig_defaults();
    options.capacity.connections = CLIENTS;
    options.capacity.calls_per_connection = SETTING;
    calls_stop();
    calls_start_with(options);
    throng_actor actor = spawn_held(NULL);
    while (rig->player_count < CLIENTS)
        calls_join(100 + rig->player_count);
    multicast_at_a_pace(actor, 0, 1);

    for (uint32_t first = 1; first < 2 * ROOM; first += ROOM) {
        freeze_all(true);
        multicast_at_a_pace(actor, first, ROOM);
        freeze_all(false);
        game_frames(rig, 5 * 30);
        cr_assert_eq(rig->leaves, 0);
    }
    expect_calls(record_of(bob), 0, 1 + 2 * ROOM);

    freeze_all(true);
    multicast_at_a_pace(actor, 0, ROOM + 2);
    game_frames(rig, 10);
    cr_assert_eq(rig->leaves, 1, "what it held makes room for the others");
    cr_assert_eq(rig->last_leave, THRONG_DISCONNECT_OVERFLOW);
}

Test(calls_down, a_call_that_can_have_no_channel_ends_the_connection_and_leaves_no_gap)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 1000000);
    for (uint32_t i = 0; i < MAX_CHANNELS; i++)
        throng_server_spawn(rig->server, personal, ann->id);
    game_frames(rig, 60);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_NONE);
    call_down(game_spawn(rig, global, 0, 0), ALL_RELIABLE, 1);
    game_frames(rig, 5);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_OVERFLOW);
    expect_calls(record_of(bob), 1, 1);
}

Test(calls_down, unreliable_calls_on_a_destroyed_actor_never_cost_the_connection)
{
    enum {
        CALLS = 3000
    };
    throng_actor actor = spawn_held(ann);
    for (uint32_t number = 0; number < CALLS; number++)
        expect_ok(try_down(actor, (struct call){OWNER_UNRELIABLE, number, .size = 1000}));
    expect_ok(throng_server_destroy_actor(rig->server, actor));
    game_frames(rig, 600);
    uint64_t skipped = rig_counter(rig, COUNTER_CALLS_SKIPPED);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_NONE);
    cr_assert(skipped > 0 && skipped < CALLS);
    expect_calls(record_of(ann), 0, CALLS - (uint32_t)skipped);
    cr_assert_eq(last_event(ann)->what, DESPAWNED);
}
