/* Faults that other replication systems shipped: calls that are large, many or long apart. */
#include "tests/sim/rig/calls.h"

#include "protocol/link/link.h"

TestSuite(scenarios_of_heavy_calls, .fini = calls_stop);

static uint32_t frame;

/* A frame in which the actor changes. Returns by how many frames Ann's replica is then behind. */
static uint64_t tick(throng_actor actor)
{
    game_set(rig, actor, HEALTH, throng_uint(++frame));
    rig_frame(rig);
    return frame - game_seen(ann, actor, HEALTH);
}

static void call_both_ways(throng_actor actor, bool reliable, uint32_t number, size_t down,
                           size_t up, enum throng_status expected)
{
    struct call call = {reliable ? OWNER_RELIABLE : OWNER_UNRELIABLE, number, .size = down};
    cr_assert_eq(try_down(actor, call), expected);
    call = (struct call){reliable ? SERVER_RELIABLE : SERVER_UNRELIABLE, number, .size = up};
    cr_assert_eq(try_up(ann, game_replica(ann, actor), call), expected);
}

static void expect_both_ways(uint32_t number, size_t down, size_t up)
{
    expect_calls(record_of(ann), number, 1);
    expect_calls(&simulation, number, 1);
    cr_assert(record_of(ann)->calls[0].call.size == down && simulation.calls[0].call.size == up);
}

/* The actor changes on the way, and it and a bystander stay within half a second. */
static void carry(throng_actor actor, throng_actor bystander, uint32_t size)
{
    call_both_ways(actor, true, size, size, size, THRONG_OK);
    for (int wait = 0; wait < 30 * 30 && !(record_of(ann)->count && simulation.count); wait++) {
        game_set(rig, actor, HEALTH, throng_uint(frame + 1));
        if (tick(bystander) > 15 || frame - game_seen(ann, actor, HEALTH) > 15)
            cr_assert_fail("updates stalled behind %u bytes", size);
    }
    expect_both_ways(size, size, size);
}

Test(scenarios_of_heavy_calls, oversize)
{
    calls_start();
    throng_actor actor = spawn_held(ann), bystander = spawn_held(NULL);
    ann->up = ann->down = (struct path){.loss = 0.1, .delay_ms = 20};

    /* Whatever a call's header takes, these pass each room less one, exactly and plus one. */
    const uint32_t rooms[] = {FRAGMENT_BYTES, 4 * FRAGMENT_BYTES, MAX_PAYLOAD_BYTES};
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        for (uint32_t size = rooms[i] - 80; size <= rooms[i] + 1; size++)
            carry(actor, bystander, size);
    carry(actor, bystander, MAX_VALUE_BYTES);
    call_both_ways(actor, true, 0, MAX_VALUE_BYTES + 1, MAX_VALUE_BYTES + 1, THRONG_LIMIT);
    carry(actor, bystander, 0);
    expect_traffic_to_stop();
}

Test(scenarios_of_heavy_calls, an_unreliable_call_arrives_whole_or_fails_at_once)
{
    calls_start();
    throng_actor actor = spawn_held(ann);
    size_t down = MAX_UNRELIABLE_CALL_BYTES - ARGUMENT_BYTES;
    size_t up = MAX_UNRELIABLE_SERVER_CALL_BYTES - ARGUMENT_BYTES;
    call_both_ways(actor, false, 9, down + 1, up + 1, THRONG_LIMIT);
    for (uint32_t less = 0; less < 2; less++) {
        call_both_ways(actor, false, less, down - less, up - less, THRONG_OK);
        game_frames(rig, 2);
        expect_both_ways(less, down - less, up - less);
    }
}

enum {
    NARROW_BYTES_PER_S = 2000,
    /*
     * A fragment and a record, in packets of their own, take under 400 bytes. So ten actors get
     * five records a second, and one with a tenth of the weight of the others waits under 20 s.
     */
    CONTENDERS = 10,
    SPAN_S = 20,
};

/* State and calls each want more than the whole budget, and Ann's own calls want answers. */
static void offer_too_much(const throng_actor *actors, size_t count, uint32_t *calls)
{
    uint64_t start = ann->wire_bytes_down, start_us = rig->now.us;
    for (int i = 0; i < SPAN_S * 30; i++) {
        for (size_t n = 1; n < count; n++)
            game_set(rig, actors[n], HEALTH, throng_uint(frame + 1));
        if (i % 12 == 0) {
            call_both_ways(actors[0], true, (*calls)++, 800, 0, THRONG_OK);
            expect_ok(try_down(actors[1], (struct call){ALL_UNRELIABLE, .size = 500}));
        }
        tick(actors[0]);
        uint64_t earned = NARROW_BYTES_PER_S * (rig->now.us - start_us) / US_PER_S;
        if (ann->wire_bytes_down - start > earned + wire_bytes(&ann->address, MAX_DATAGRAM_BYTES))
            cr_assert_fail("over budget in frame %u", frame);
    }
}

Test(scenarios_of_heavy_calls, starvation)
{
    struct rig_options options = rig_defaults();
    options.model.rate_bytes_per_s = NARROW_BYTES_PER_S;
    calls_start_with(options);
    throng_actor actors[CONTENDERS] = {throng_server_spawn(rig->server, plain, ann->id)};
    for (size_t i = 1; i < COUNT_OF(actors); i++)
        actors[i] = game_spawn(rig, plain, i == 1 ? -99 : 10, 0);
    game_frames(rig, 10 * 30);

    uint32_t made = 0, ran = 0;
    for (int span = 0; span < 3; span++) {
        offer_too_much(actors, COUNT_OF(actors), &made);
        for (size_t i = 0; i < COUNT_OF(actors); i++)
            cr_assert_gt(game_seen(ann, actors[i], HEALTH), frame - SPAN_S * 30, "actor %zu", i);
        uint32_t before = ran;
        struct record *record = record_of(ann);
        for (uint32_t i = 0; i < record->count; i++)
            if (record->calls[i].call.rpc == OWNER_RELIABLE)
                cr_assert_eq(record->calls[i].call.number, ran++);
        record->count = 0;
        cr_assert_geq(ran - before, 10, "calls had less than a fifth of the budget");
        if (span == 1)
            rig->now.us += 5 * US_PER_S;
    }
    game_frames(rig, 120 * 30);
    expect_calls(record_of(ann), ran, made - ran);
    expect_calls(&simulation, 0, made);
    expect_traffic_to_stop();
}

static void start_late_and_fast(void)
{
    struct rig_options options = rig_defaults();
    options.model.tick_hz = 1000;
    options.model.rate_bytes_per_s = 2e6;
    options.model.calls_per_s = 1e6;
    options.first_frame = bit_at(32) - 1000;
    options.first_us = UINT64_C(60) * 24 * 3600 * US_PER_S;
    calls_start_with(options);
}

static void expect_an_exchange(const struct player *player, throng_actor actor, uint32_t number)
{
    for (uint32_t unreliable = 0; unreliable < 2; unreliable++) {
        call_down(actor, OWNER_RELIABLE + unreliable, number);
        call_up(player, actor, SERVER_RELIABLE + unreliable, number);
        game_frames(rig, 5);
        expect_calls(record_of(player), number, 1);
        expect_calls(&simulation, number, 1);
    }
}

/* Each player's streams idle for their own number of packets, which a busy actor brings about. */
Test(scenarios_of_heavy_calls, long_uptime)
{
    static const uint32_t idle_packets[] = {32767, 32769, 65536, 70000};
    start_late_and_fast();
    calls_join(9);
    calls_join(10);
    throng_actor busy = spawn_held(NULL), idle[COUNT_OF(idle_packets)];
    uint64_t due[COUNT_OF(idle)];
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        idle[i] = spawn_held(&rig->players[i]);
        expect_an_exchange(&rig->players[i], idle[i], 0);
        due[i] = rig->players[i].packets_down + idle_packets[i];
    }
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        while (rig->players[i].packets_down < due[i])
            tick(busy);
        expect_an_exchange(&rig->players[i], idle[i], idle_packets[i]);
    }
}

Test(scenarios_of_heavy_calls, the_streams_count_past_16_bits)
{
    start_late_and_fast();
    throng_actor actor = spawn_held(ann);
    for (uint32_t number = 0; number < 70000; number++) {
        call_down(actor, OWNER_RELIABLE, number);
        call_up(ann, actor, SERVER_RELIABLE, number);
        game_frames(rig, number % 8 == 0);
    }
    game_frames(rig, 1000);
    expect_calls(record_of(ann), 0, 70000);
    expect_calls(&simulation, 0, 70000);
}
