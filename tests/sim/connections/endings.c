/* However a connection ends, both ends learn why; and a client that comes back misses nothing. */
#include "protocol/link/link.h"
#include "protocol/netcode/packet.h"
#include "tests/sim/rig/story.h"

#define REFUSAL "the match is over"

/* How far a client gets before the appliance stops hearing it. */
enum progress {
    GRANTED,
    WELCOMED,
    LINKED,
    PROGRESS_COUNT,
};

static void start(void)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 2;
    options.capacity.connections = 3;
    story_start_alone(options);
    rig->taps.sent = NULL;
}

TestSuite(endings, .init = start, .fini = story_stop);

static void on_disconnected(void *player, enum throng_disconnect_reason reason)
{
    transcript_add(player, "end %s", throng_disconnect_reason_name(reason));
}

static struct player *dial(uint64_t client_id)
{
    return story_dial(client_id,
                      (struct throng_client_options){.callbacks.disconnected = on_disconnected});
}

static bool has_sent_hello(const struct player *player)
{
    struct netcode_packet packet;
    return netcode_peek(player->last_up.data, player->last_up.size, &packet) &&
           packet.type == NETCODE_PAYLOAD;
}

static struct player *dial_until(enum progress progress)
{
    struct player *player = dial(1);
    player->down.delay_ms = 5;
    for (int ms = 0; progress == GRANTED    ? !world_is_connected(rig->world, 1)
                     : progress == WELCOMED ? !has_sent_hello(player)
                                            : !throng_client_is_synced(player->client);
         ms++) {
        cr_assert_lt(ms, 1000, "the join is stuck");
        rig_run_ms(rig, 1);
    }
    player->up.loss = 1;
    game_frames(rig, 3);
    cr_assert_eq(is_link_packet(player->last_up.data, player->last_up.size), progress != GRANTED);
    transcript_forget(player);
    return player;
}

static void expect_end(const struct player *player, enum progress progress,
                       enum throng_disconnect_reason reason)
{
    game_frames(rig, 3);
    cr_expect_eq(throng_client_reason(player->client), reason, "at %d the client has \"%s\"",
                 progress, transcript_of(player));
    cr_expect_eq(rig->last_leave, reason, "at %d the simulation has %s", progress,
                 throng_disconnect_reason_name(rig->last_leave));
    rig->last_leave = THRONG_DISCONNECT_NONE;
}

Test(endings, a_kick)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        expect_ok(throng_server_kick(rig->server, 1));
        expect_end(player, progress, THRONG_DISCONNECT_KICKED);
    }
}

Test(endings, a_refusal_with_its_words)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        expect_ok(throng_server_refuse(rig->server, 1, REFUSAL));
        expect_end(player, progress, THRONG_DISCONNECT_REFUSED);
        cr_expect_str_eq(throng_client_refusal(player->client), REFUSAL, "at %d", progress);
    }
}

Test(endings, a_replacement)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress), *next = rig_join(rig, 1);
        expect_end(player, progress, THRONG_DISCONNECT_REPLACED);
        throng_client_disconnect(next->client);
        game_frames(rig, 3);
    }
}

Test(endings, a_client_that_leaves)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        player->up.loss = 0;
        throng_client_disconnect(player->client);
        expect_end(player, progress, THRONG_DISCONNECT_LEFT);
    }
}

/* A client that is still connecting has the same timeout, so it gives up by itself. */
Test(endings, a_timeout)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        AWAIT(!world_is_connected(rig->world, 1));
        cr_expect_eq(rig->last_leave, THRONG_DISCONNECT_TIMED_OUT);
        HEARS(player, progress == LINKED ? "end timed_out" : "end no_answer");
    }
}

Test(endings, an_overflow_of_reliable_calls)
{
    throng_actor actor = spawn_named(global, "crier");
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        for (int frame = 0; frame < 5 * SECOND && world_is_connected(rig->world, 1); frame++) {
            expect_ok(try_down(actor, (struct call){ALL_RELIABLE, .size = 60000}));
            rig_frame(rig);
        }
        expect_end(player, progress, THRONG_DISCONNECT_OVERFLOW);
    }
}

Test(endings, a_shutdown)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        shard_shut_down(rig->shards[player->served_by]);
        expect_end(player, progress, THRONG_DISCONNECT_SHUTDOWN);
        story_stop();
        start();
    }
}

Test(endings, a_kick_reaches_a_client_that_has_just_moved)
{
    struct player *player = dial(1);
    AWAIT(throng_client_is_synced(player->client));
    rig_change_host(player, 1);
    AWAIT(rig_counter(rig, COUNTER_ADDRESS_CHANGES));
    expect_ok(throng_server_kick(rig->server, 1));
    expect_end(player, LINKED, THRONG_DISCONNECT_KICKED);
}

Test(endings, a_client_that_moves_before_its_link_is_up_is_not_followed)
{
    struct player *player = dial_until(WELCOMED);
    rig_change_host(player, 1);
    player->up.loss = 0;
    HEARS(player, "end no_answer");
    cr_assert_gt(rig_counter(rig, COUNTER_DROP_WRONG_ADDRESS), 0);
    cr_assert_eq(rig_counter(rig, COUNTER_PATH_CHALLENGES), 0);
}

Test(scenarios_of_networks, reconnect, .init = start, .fini = story_stop)
{
    throng_actor door = spawn_named(plain, "door"), crate = spawn_named(plain, "crate");
    struct player *first = dial(1);
    HEARS_ALL(first, "enter 0, spawn door, spawn crate, synced");

    /* It outlasts one outage. */
    first->up.loss = first->down.loss = 1;
    game_set(rig, door, HEALTH, throng_uint(1));
    destroy(crate);
    throng_actor lamp = spawn_named(plain, "lamp");
    game_frames(rig, 5 * SECOND);
    first->up.loss = first->down.loss = 0;
    HEARS_ALL(first, "update door health, despawn crate destroyed, spawn lamp");

    /* From the next it comes back with a new token, to an appliance that has filled up. */
    first->up.loss = first->down.loss = 1;
    game_set(rig, door, HEALTH, throng_uint(2));
    destroy(lamp);
    spawn_named(plain, "well");
    rig_join(rig, 2);
    rig_join(rig, 3);
    game_frames(rig, 5 * SECOND);
    cr_assert_eq(rig->leaves, 0);
    struct player *second = dial(1);
    HEARS_ALL(second, "enter 0, spawn door, spawn well, synced");
    cr_assert_eq(game_seen(second, door, HEALTH), 2);
    cr_assert(rig->leaves == 1 && rig->last_leave == THRONG_DISCONNECT_REPLACED);

    struct player *surplus = dial(4);
    rig_run_ms(rig, 100);
    HAS_HEARD(surplus, "end denied");

    game_set(rig, door, HEALTH, throng_uint(3));
    rig_frame(rig);
    expect_ok(throng_server_kick(rig->server, 1));
    rig_frame(rig);
    game_set(rig, door, HEALTH, throng_uint(4));
    HEARS(second, "update door health, end kicked");

    struct player *heir = dial(4);
    HEARS_ALL(heir, "enter 0, spawn door, spawn well, synced");
}

static unsigned sent_by_type[NETCODE_DISCONNECT + 1];

static void count_by_type(struct player *player, const uint8_t *data, size_t size)
{
    (void)player;
    struct netcode_packet packet;
    if (netcode_peek(data, size, &packet) && packet.type < COUNT_OF(sent_by_type))
        sent_by_type[packet.type]++;
}

Test(endings, a_drain)
{
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        struct player *player = dial_until(progress);
        cr_assert_eq(world_drain_some(rig->world, 5), 1);
        expect_end(player, progress, THRONG_DISCONNECT_DRAINED);
    }
}

Test(endings, a_join_in_a_drain_is_told_why_and_denied_as_a_stock_client_needs)
{
    rig->taps.sent = count_by_type;
    world_set_draining(rig->world, true);
    cr_expect_eq(rig_await(dial(1)), THRONG_DISCONNECT_DRAINED);
    cr_expect(sent_by_type[NETCODE_DENIED] && !sent_by_type[NETCODE_DISCONNECT]);
    cr_expect_eq(rig->joins, 0);
}
