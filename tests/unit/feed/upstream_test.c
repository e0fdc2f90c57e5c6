/* What clients do, from the world's events to a simulation's callbacks. */
#include "control/feed/replies.h"
#include "protocol/schema/level.h"
#include "tests/unit/feed/gun.h"

static struct replies replies = {.outbox.most_bytes = 1000};
static struct source_events events;

static void start(void)
{
    gun_start();
    events = replies_events(&replies);
}

static void stop(void)
{
    replies_free(&replies);
    rig_stop();
}

TestSuite(upstream, .init = start, .fini = stop);

static enum throng_status deliver(void)
{
    size_t size = byte_queue_size(&replies.outbox.queue);
    enum throng_status status =
        throng_server_receive(server, byte_queue_front(&replies.outbox.queue), size);
    byte_queue_take(&replies.outbox.queue, size);
    return status;
}

static void send_shot(throng_actor gun, uint8_t rpc, uint64_t at)
{
    uint8_t args[1 + 8];
    put_u64(put_u8(args, 42), at);
    events.called(events.context, 7, gun, rpc, args, sizeof args);
}

static void send_input(uint64_t client_id, uint64_t number, uint64_t lost, size_t size)
{
    static const uint8_t input[THRONG_MAX_INPUT_BYTES + 1] = "jump";
    events.input(events.context, client_id, number, lost, input, size);
}

Test(upstream, a_call_arrives_with_its_arguments)
{
    throng_actor gun = gun_spawn(), target = gun_spawn();
    send_shot(gun, FIRE, target);
    assert_ok(deliver());
    const struct news *news = &game->news;
    cr_assert(news->called == 1 && news->client_id == 7 && news->actor == gun);
    cr_assert(news->rpc == FIRE && news->arg_count == 2);
    cr_assert(news->args[0].as.natural == 42 && news->args[1].as.actor == target);
}

Test(upstream, a_call_on_a_destroyed_actor_is_dropped_even_once_its_index_returns)
{
    throng_actor gun = gun_spawn();
    commit(game);
    assert_ok(throng_server_destroy_actor(server, gun));
    send_shot(gun, FIRE, 0);
    assert_ok(deliver());
    commit(game);
    gun_spawn();
    send_shot(gun, FIRE, 0);
    assert_ok(deliver());
    cr_assert_eq(game->news.called, 0);
}

Test(upstream, a_call_that_goes_the_other_way_ends_the_feed)
{
    send_shot(gun_spawn(), BANG, 0);
    assert_refused(deliver(), THRONG_INVALID, "the appliance sent a bad call: RPC bang");
    cr_assert_eq(game->news.called, 0);
}

Test(upstream, a_client_that_is_ready_is_told_of_with_its_space)
{
    events.ready(events.context, 7, UINT32_MAX);
    assert_ok(deliver());
    cr_assert(game->news.client_id == 7 && game->news.space == UINT32_MAX);
}

static enum throng_level_change level_news(const struct throng_level_spec *spec, bool loaded)
{
    struct throng_level *level = level_create(NULL, spec, NULL);
    events.level(events.context, 7, loaded, level->hash, spec->name, strlen(spec->name));
    level_destroy(level);
    assert_ok(deliver());
    cr_assert(game->news.client_id == 7 && strcmp(game->news.level, spec->name) == 0);
    return game->news.level_change;
}

Test(upstream, a_loaded_level_conflicts_only_if_no_level_of_its_name_is_like_it)
{
    struct throng_placement rack = {.path = "rack", .class_path = "/Gun"};
    struct throng_level_spec full = {"/Armoury", &rack, 1}, bare = {.name = "/Armoury"};
    cr_assert_eq(level_news(&bare, true), THRONG_LEVEL_LOADED);
    assert_ok(throng_server_add_level(server, &full, 1, NULL));
    cr_assert_eq(level_news(&full, true), THRONG_LEVEL_LOADED);
    cr_assert_eq(level_news(&bare, true), THRONG_LEVEL_REFUSED);
    cr_assert_eq(level_news(&bare, false), THRONG_LEVEL_UNLOADED);
    assert_ok(throng_server_add_level(server, &bare, 2, NULL));
    cr_assert_eq(level_news(&bare, true), THRONG_LEVEL_LOADED);
}

Test(upstream, a_level_with_too_long_a_name_ends_the_feed)
{
    static const char name[MAX_PATH_BYTES + 1] = "/Long";
    events.level(events.context, 7, true, 1, name, sizeof name);
    assert_refused(deliver(), THRONG_INVALID, "message of type 74");
}

Test(upstream, the_end_of_an_old_connection_does_not_forget_the_new_one)
{
    struct member old = {.connection_id = 1, .client_id = 7}, next = old;
    next.connection_id = 2;
    events.joined(events.context, &old);
    events.joined(events.context, &next);
    events.left(events.context, &old, THRONG_DISCONNECT_REPLACED);
    assert_ok(deliver());
    assert_ok(throng_server_admit(server, 7, 1));
}

Test(upstream, inputs_arrive_from_empty_up_to_the_longest)
{
    const struct news *news = &game->news;
    send_input(7, 1, 0, 0);
    send_input(7, 5, 3, THRONG_MAX_INPUT_BYTES);
    assert_ok(deliver());
    cr_assert(news->inputs == 2 && news->client_id == 7);
    cr_assert(news->input_number == 5 && news->inputs_lost == 3);
    cr_assert(news->input_size == THRONG_MAX_INPUT_BYTES && memcmp(news->input, "jump", 5) == 0);

    send_input(7, 6, 0, THRONG_MAX_INPUT_BYTES + 1);
    assert_refused(deliver(), THRONG_INVALID, "message of type 72");
}

Test(upstream, a_stalled_simulation_loses_inputs_and_is_told_and_keeps_its_calls)
{
    for (uint64_t number = 1; number <= 100; number++)
        send_input(7, 2 * number, 1, THRONG_MAX_INPUT_BYTES);
    send_shot(gun_spawn(), FIRE, 0);
    assert_ok(deliver());
    cr_assert(game->news.inputs == 2 && game->news.called == 1);

    send_input(8, 1, 0, 0);
    assert_ok(deliver());
    cr_assert_eq(game->news.inputs_lost, 0);
    send_input(7, 201, 0, 0);
    assert_ok(deliver());
    cr_assert_eq(game->news.inputs_lost, 196);
    send_input(7, 202, 0, 0);
    assert_ok(deliver());
    cr_assert_eq(game->news.inputs_lost, 0);
}

Test(upstream, a_new_connection_has_not_lost_the_inputs_of_the_last)
{
    for (uint64_t number = 1; number <= 10; number++)
        send_input(7, number, 0, THRONG_MAX_INPUT_BYTES);
    events.left(events.context, &(struct member){.client_id = 7}, THRONG_DISCONNECT_REPLACED);
    assert_ok(deliver());
    send_input(7, 1, 0, 0);
    assert_ok(deliver());
    cr_assert(game->news.input_number == 1 && game->news.inputs_lost == 0);
}
