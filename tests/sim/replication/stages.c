/* Rules of the stages of a tick: who is served next, what stays pending, what an open carries. */
#include "tests/sim/rig/rules.h"

enum {
    PLAYERS = 7,
};

static throng_actor clock_actor;
static uint64_t clock_frame;

/* The players in the order in which they were given an update. */
static uint64_t served[64];
static size_t served_count;

static void note_served(struct player *player, const struct throng_replica *replica)
{
    (void)replica;
    if (served_count < COUNT_OF(served))
        served[served_count++] = player->id;
}

static void tick(void)
{
    game_set(rig, clock_actor, HEALTH, throng_uint(++clock_frame));
    rig_frame(rig);
}

static void start_with_throttle(double client_ticks_per_s)
{
    struct rig_options options = rig_defaults();
    options.model.client_ticks_per_s = client_ticks_per_s;
    rules_start_with(options);
    for (uint64_t id = 9; rig->player_count < PLAYERS; id++)
        game_join(rig, id);
    clock_actor = game_spawn(rig, plain, 1, 0);
    for (int i = 0; i < 60; i++)
        tick();
    for (size_t i = 0; i < PLAYERS; i++)
        rig->players[i].inspect = note_served;
}

/* Nobody is served again before everybody else has been. */
static void expect_turns(size_t count)
{
    cr_assert_geq(served_count, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count && k < i + PLAYERS; k++)
            cr_assert_neq(served[i], served[k], "turns %zu and %zu", i, k);
}

TestSuite(rotation, .fini = rules_stop);

Test(rotation, those_whom_the_throttle_left_out_go_first_in_the_next_tick)
{
    start_with_throttle(90);
    for (int i = 0; i < 20; i++)
        tick();
    cr_assert(served_count >= 59 && served_count <= 61, "%zu in 20 ticks", served_count);
    expect_turns(served_count);
}

static void fill_the_port_after_three(struct player *player, const uint8_t *data, size_t size)
{
    static unsigned sent;
    (void)data;
    (void)size;
    player->rig->ports[0].full = ++sent == 3;
}

Test(rotation, those_for_whom_a_tick_had_no_time_go_first_in_the_next)
{
    start_with_throttle(0);
    rig->taps.sent = fill_the_port_after_three;
    tick();
    cr_assert_eq(served_count, 3);
    rig->ports[0].full = false;
    tick();
    expect_turns(PLAYERS);
}

TestSuite(stages, .init = rules_start, .fini = rules_stop);

Test(stages, what_is_left_over_stays_pending_for_that_connection_alone)
{
    throng_actor actors[10];
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 2000);
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        actors[i] = game_spawn(rig, plain, 1, 0);
    game_frames(rig, 60);
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        fatten(actors[i]);
    game_frames(rig, 3);
    cr_assert_eq(player_count_events(ann, UPDATED), 1);
    cr_assert_eq(player_count_events(bob, UPDATED), 10);

    /* Keep-alives leave 1,400 bytes a second, for nine more packets of under 800. */
    uint64_t to_bob = throng_client_stats(bob->client).payload_bytes;
    game_frames(rig, 9 * 800 * 30 / 1400);
    cr_assert_eq(player_count_events(ann, UPDATED), 10);
    cr_assert_eq(throng_client_stats(bob->client).payload_bytes, to_bob);
}

/* Ann's budget holds one of the two. Which goes first, if the held one was sent so long ago? */
static enum happening first_after(uint32_t frames)
{
    throng_actor held = game_spawn(rig, plain, 1, 0);
    game_frames(rig, 60);
    game_set(rig, held, HEALTH, throng_uint(1));
    game_frames(rig, frames);
    ann->event_count = 0;
    fatten(held);
    fatten(game_spawn(rig, plain, 1, 0));
    rig_frame(rig);
    cr_assert_eq(ann->event_count, 1);
    return ann->events[0].what;
}

Test(stages, an_actor_without_a_channel_has_waited_one_second)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 2000);
    cr_assert_eq(first_after(28), SPAWNED);
    cr_assert_eq(first_after(32), UPDATED);
}

static uint64_t bytes_of_a_frame(void)
{
    uint64_t before = throng_client_stats(ann->client).payload_bytes;
    rig_frame(rig);
    return throng_client_stats(ann->client).payload_bytes - before;
}

Test(stages, the_first_send_has_the_netguid_the_class_and_the_whole_state_and_the_next_is_brief)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    game_set(rig, actor, HEALTH, throng_uint(100));
    fatten(actor);
    cr_assert_gt(bytes_of_a_frame(), 700);
    const struct throng_replica *replica = game_replica(ann, actor);
    cr_assert_not_null(replica);
    cr_assert_str_eq(throng_class_describe(throng_replica_class(replica))->path,
                     throng_class_describe(plain)->path);
    cr_assert_eq(game_seen(ann, actor, HEALTH), 100);
    cr_assert_eq(throng_replica_get(replica, NAME).as.span.size, 700);

    /* Two bytes for the frame, two for its time, one for the slot, and two for a small change. */
    game_set(rig, actor, HEALTH, throng_uint(101));
    cr_assert_leq(bytes_of_a_frame(), 7);
    cr_assert_eq(game_seen(ann, actor, HEALTH), 101);
}
