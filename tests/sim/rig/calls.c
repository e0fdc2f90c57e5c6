#include "tests/sim/rig/calls.h"

#include <stdlib.h>

static const struct throng_property_spec arguments[ARGUMENTS] = {
    {"number", .type = THRONG_TYPE_UINT32},
    {"about", .type = THRONG_TYPE_ACTOR},
    {"blob", THRONG_TYPE_BYTES, .max_bytes = MAX_VALUE_BYTES},
};

const struct throng_rpc_spec rpcs[RPC_COUNT] = {
    [OWNER_RELIABLE] = {"tell", THRONG_RPC_OWNER, true, arguments, ARGUMENTS},
    [OWNER_UNRELIABLE] = {"whisper", THRONG_RPC_OWNER, false, arguments, ARGUMENTS},
    [ALL_RELIABLE] = {"announce", THRONG_RPC_MULTICAST, true, arguments, ARGUMENTS},
    [ALL_UNRELIABLE] = {"shout", THRONG_RPC_MULTICAST, false, arguments, ARGUMENTS},
    [SERVER_RELIABLE] = {"request", THRONG_RPC_SERVER, true, arguments, ARGUMENTS},
    [SERVER_UNRELIABLE] = {"hint", THRONG_RPC_SERVER, false, arguments, ARGUMENTS},
};

struct record simulation;
static struct record records[RIG_PLAYERS];

struct record *record_of(const struct player *player)
{
    return &records[player - rig->players];
}

/* Its period is prime, so that no two fragments of a blob are alike. */
static uint8_t blob_byte(uint32_t number, size_t at)
{
    return (uint8_t)(number + at % 251 + at / 251);
}

void call_arguments(struct call call, struct throng_value args[ARGUMENTS])
{
    static uint8_t blob[MAX_VALUE_BYTES + 1];
    for (size_t i = 0; i < call.size; i++)
        blob[i] = blob_byte(call.number, i);
    args[0] = throng_uint(call.number);
    args[1] = throng_reference(call.about);
    args[2] = throng_bytes(blob, call.size);
}

struct call call_from(int rpc, const struct throng_value *args, size_t count)
{
    if (count != ARGUMENTS)
        cr_assert_fail("a call has %zu arguments", count);
    struct call call = {rpc, (uint32_t)args[0].as.natural, args[1].as.actor, args[2].as.span.size};
    for (size_t i = 0; i < call.size; i++)
        if ((uint8_t)args[2].as.span.data[i] != blob_byte(call.number, i))
            cr_assert_fail("call %u is damaged at byte %zu", call.number, i);
    return call;
}

static void record_add(struct record *record, struct heard heard)
{
    record->calls = array_grow(NULL, record->calls, &record->capacity, record->count + 1,
                               sizeof *record->calls);
    record->calls[record->count++] = heard;
}

static void on_player_called(void *user, struct throng_replica *replica, int rpc,
                             const struct throng_value *args, size_t count)
{
    const struct player *player = user;
    record_add(record_of(player),
               (struct heard){call_from(rpc, args, count), throng_replica_guid(replica),
                              .health = throng_replica_get(replica, HEALTH).as.natural,
                              throng_replica_get(replica, SECRET), player->event_count});
}

static void on_simulation_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                                 const struct throng_value *args, size_t count)
{
    (void)user;
    record_add(&simulation,
               (struct heard){call_from(rpc, args, count), actor, .caller = client_id});
}

const struct throng_class *calls_class(struct throng_class_spec spec)
{
    spec.rpcs = rpcs;
    spec.rpc_count = RPC_COUNT;
    return game_class(rig, spec);
}

struct player *calls_join(uint64_t client_id)
{
    return join_with(client_id, (struct throng_client_callbacks){.called = on_player_called});
}

void calls_start_with(struct rig_options options)
{
    if (!options.callbacks.called)
        options.callbacks.called = on_simulation_called;
    rig = rig_create(options);
    plain = calls_class((struct throng_class_spec){0});
    global = calls_class((struct throng_class_spec){.always_relevant = true});
    personal = calls_class((struct throng_class_spec){.only_relevant_to_owner = true});
    slow = calls_class((struct throng_class_spec){.update_hz = 1});
    ann = calls_join(7);
    bob = calls_join(8);
}

void calls_start(void)
{
    calls_start_with(rig_defaults());
}

static void record_free(struct record *record)
{
    free(record->calls);
    *record = (struct record){0};
}

void calls_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(records); i++)
        record_free(&records[i]);
    record_free(&simulation);
    rules_stop();
}

throng_actor spawn_held(const struct player *owner)
{
    throng_actor actor = game_spawn(rig, plain, 0, 0);
    give_to(actor, owner);
    game_frames(rig, 10);
    EXPECT_HOLDERS(actor, BOTH);
    return actor;
}

enum throng_status try_down(throng_actor actor, struct call call)
{
    struct throng_value args[ARGUMENTS];
    call_arguments(call, args);
    return throng_server_call(rig->server, actor, call.rpc, args, ARGUMENTS);
}

enum throng_status try_up(const struct player *from, const struct throng_replica *replica,
                          struct call call)
{
    struct throng_value args[ARGUMENTS];
    call_arguments(call, args);
    return throng_client_call(from->client, replica, call.rpc, args, ARGUMENTS, NULL);
}

void call_down(throng_actor actor, enum rpc rpc, uint32_t number)
{
    expect_ok(try_down(actor, (struct call){rpc, .number = number}));
}

void call_up(const struct player *from, throng_actor actor, enum rpc rpc, uint32_t number)
{
    enum throng_status status =
        try_up(from, game_replica(from, actor), (struct call){rpc, .number = number});
    if (status != THRONG_OK)
        cr_assert_fail("call %u failed with status %d", number, status);
}

void expect_calls(struct record *record, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < record->count; i++)
        if (i >= count || record->calls[i].call.number != first + i)
            cr_assert_fail("of %u calls from number %u, place %u has number %u", count, first, i,
                           record->calls[i].call.number);
    cr_assert_eq(record->count, count, "%u of %u calls from number %u ran", record->count, count,
                 first);
    record->count = 0;
}
