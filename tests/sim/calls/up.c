/* Calls and inputs from clients, and what the appliance checks before the simulation sees them. */
#include "tests/sim/rig/calls.h"

enum {
    CALLS_PER_S = 200,
};

static struct {
    uint64_t last, count, lost;
} inputs[2];

/* An input is its number's low byte, as many times as that number has it. */
static size_t input_of(uint64_t number, uint8_t data[THRONG_MAX_INPUT_BYTES])
{
    memset(data, (uint8_t)number, THRONG_MAX_INPUT_BYTES);
    return number % (THRONG_MAX_INPUT_BYTES + 1);
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    (void)user;
    uint8_t expected[THRONG_MAX_INPUT_BYTES];
    size_t who = client_id == bob->id;
    cr_assert(size == input_of(number, expected) && (!size || memcmp(data, expected, size) == 0));
    cr_assert_gt(number, inputs[who].last);
    cr_assert_eq(lost, number - inputs[who].last - 1);
    inputs[who].last = number;
    inputs[who].count++;
    inputs[who].lost += lost;
}

static void set_up(void)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 2;
    options.callbacks.input = on_input;
    calls_start_with(options);
}

TestSuite(calls_up, .init = set_up, .fini = calls_stop);

Test(calls_up, the_simulation_hears_who_called_what_with_its_own_handles)
{
    throng_actor actor = spawn_held(bob), other = spawn_held(NULL);
    for (enum rpc rpc = SERVER_RELIABLE; rpc <= SERVER_UNRELIABLE; rpc++) {
        struct call call = {rpc, 5, throng_server_guid(rig->server, other), 20};
        cr_assert_eq(try_up(bob, game_replica(bob, actor), call), THRONG_OK);
        rig_frame(rig);
        expect_calls(&simulation, 5, 1);
        const struct heard *heard = simulation.calls;
        cr_assert(heard->caller == bob->id && heard->actor == actor && heard->call.rpc == rpc);
        cr_assert(heard->call.about == other && heard->call.size == 20);
    }
    cr_assert_eq(world_status(rig->world).calls_in, 2);
}

Test(calls_up, reliable_calls_run_once_and_in_one_order_across_actors)
{
    const throng_actor actors[] = {spawn_held(ann), spawn_held(ann)};
    ann->up = ann->down = (struct path){.loss = 0.2, 0.2, 30, 60};
    for (uint32_t number = 0; number < 600; number++) {
        call_up(ann, actors[number % 2], SERVER_RELIABLE, number);
        game_frames(rig, number % 2);
    }
    game_frames(rig, 20 * 30);
    expect_calls(&simulation, 0, 600);
    expect_traffic_to_stop();
}

Test(calls_up, an_unreliable_call_is_neither_sent_again_nor_run_twice)
{
    throng_actor actor = spawn_held(ann);
    call_up(ann, actor, SERVER_UNRELIABLE, 1);
    frame_without(&ann->up);
    ann->up.duplication = 1;
    call_up(ann, actor, SERVER_UNRELIABLE, 2);
    game_frames(rig, 30);
    expect_calls(&simulation, 2, 1);
}

Test(calls_up, only_the_owner_is_heard_and_a_refusal_does_not_block_the_stream)
{
    throng_actor mine = spawn_held(ann), his = spawn_held(bob), wild = spawn_held(NULL);
    throng_actor weapon = spawn_linked(plain, THRONG_TRAIT_OWNER_ACTOR, mine);
    game_frames(rig, 2);
    for (enum rpc rpc = SERVER_RELIABLE; rpc <= SERVER_UNRELIABLE; rpc++) {
        call_up(ann, his, rpc, 100);
        call_up(ann, mine, rpc, 1);
        call_up(ann, wild, rpc, 101);
        call_up(ann, weapon, rpc, 2);
        game_frames(rig, 2);
        expect_calls(&simulation, 1, 2);
    }
    cr_assert_eq(world_status(rig->world).calls_not_owned, 4);
}

Test(calls_up, reliable_calls_over_the_rate_wait_and_cost_others_nothing)
{
    throng_actor hers = spawn_held(ann), his = spawn_held(bob);
    game_frames(rig, 30);
    for (uint32_t number = 0; number < 4 * CALLS_PER_S; number++)
        call_up(ann, hers, SERVER_RELIABLE, number);
    for (uint32_t frame = 1; frame <= 60; frame++) {
        rig_frame(rig);
        cr_assert_leq(simulation.count, CALLS_PER_S + CALLS_PER_S * frame / 30);
    }
    cr_assert_geq(simulation.count, 2 * CALLS_PER_S);
    cr_assert_gt(rig_counter(rig, COUNTER_UPSTREAM_HELD), 0);
    uint32_t heard = simulation.count;
    expect_calls(&simulation, 0, heard);

    ann->frozen = true;
    rig_frame(rig);
    uint32_t late = simulation.count;
    expect_calls(&simulation, heard, late);
    call_up(bob, his, SERVER_RELIABLE, 9999);
    rig_frame(rig);
    expect_calls(&simulation, 9999, 1);
    ann->frozen = false;
    game_frames(rig, 5 * 30);
    expect_calls(&simulation, heard + late, 4 * CALLS_PER_S - heard - late);
}

Test(calls_up, unreliable_calls_over_the_rate_are_dropped_and_counted)
{
    throng_actor actor = spawn_held(ann);
    game_frames(rig, 30);
    for (uint32_t ms = 0; ms < 1000; ms++) {
        call_up(ann, actor, SERVER_UNRELIABLE, ms);
        rig_run_ms(rig, 1);
    }
    game_frames(rig, 60);
    /* The second's worth that was saved, and that of this second. */
    cr_assert(simulation.count >= 2 * CALLS_PER_S - 2 && simulation.count <= 2 * CALLS_PER_S);
    cr_assert_eq(rig_counter(rig, COUNTER_UPSTREAM_HELD), 1000 - simulation.count);
}

Test(calls_up, a_full_queue_refuses_at_once_and_a_stalled_control_thread_loses_nothing)
{
    throng_actor actor = spawn_held(ann);
    rig->control_stalled = true;
    struct call call = {SERVER_RELIABLE, .size = 5000};
    enum throng_status status;
    for (; (status = try_up(ann, game_replica(ann, actor), call)) == THRONG_OK; call.number++) {
        cr_assert_lt(call.number, 10000);
        rig_run_ms(rig, 5);
    }
    cr_assert_eq(status, THRONG_LIMIT);
    rig->control_stalled = false;
    for (uint32_t second = 0; second < 120 && simulation.count < call.number; second++)
        game_frames(rig, 30);
    call_up(ann, actor, SERVER_RELIABLE, call.number);
    game_frames(rig, 30);
    expect_calls(&simulation, 0, call.number + 1);
}

/* One in each frame. */
static void send_inputs(const struct player *player, uint64_t first, uint64_t count)
{
    for (uint64_t number = first; number < first + count; number++) {
        uint8_t data[THRONG_MAX_INPUT_BYTES];
        cr_assert_eq(throng_client_input(player->client, data, input_of(number, data), NULL),
                     THRONG_OK);
        rig_frame(rig);
    }
}

Test(calls_up, inputs_of_every_size_come_once_and_each_client_counts_its_own)
{
    uint8_t data[THRONG_MAX_INPUT_BYTES + 1] = {0};
    cr_assert_eq(throng_client_input(ann->client, data, sizeof data, NULL), THRONG_LIMIT);
    ann->up.duplication = 1;
    send_inputs(ann, 1, 300);
    send_inputs(bob, 1, 5);
    cr_assert(inputs[0].count == 300 && inputs[0].lost == 0);
    cr_assert(inputs[1].count == 5 && inputs[1].lost == 0);
}

static uint64_t packets_sent(void)
{
    return throng_client_stats(ann->client).packets_sent;
}

Test(calls_up, an_input_survives_three_lost_packets_and_the_fourth_leaves_a_marked_gap)
{
    uint64_t number = 1;
    for (uint64_t lost = 1; lost <= INPUT_COPIES + 1; lost++) {
        ann->up.loss = 1;
        for (uint64_t i = 0; i < lost; i++, number++) {
            uint8_t data[THRONG_MAX_INPUT_BYTES];
            uint64_t before = packets_sent();
            cr_assert_eq(throng_client_input(ann->client, data, input_of(number, data), NULL),
                         THRONG_OK);
            while (packets_sent() == before)
                rig_run_ms(rig, 1);
        }
        ann->up.loss = 0;
        inputs[0].lost = 0;
        send_inputs(ann, number++, 1);
        cr_assert_eq(inputs[0].last, number - 1);
        cr_assert_eq(inputs[0].lost, lost < INPUT_COPIES ? 0 : lost - INPUT_COPIES + 1);
    }
}

Test(calls_up, inputs_over_a_bad_link_come_in_order_or_are_marked_lost)
{
    ann->up = (struct path){.loss = 0.5, 0.2, 20, 100};
    send_inputs(ann, 1, 1000);
    ann->up = (struct path){0};
    send_inputs(ann, 1001, 10);
    cr_assert_eq(inputs[0].last, 1010);
    cr_assert(inputs[0].lost > 0 && inputs[0].lost < 250, "%lu lost", inputs[0].lost);
}
