/* A shard that runs out of something has the stated outcome, and gets over it. */
#include "tests/sim/rig/game.h"

static struct rig *rig;

static void stop(void)
{
    rig_destroy(rig);
}

TestSuite(shortages, .fini = stop);

Test(shortages, a_shard_with_no_slot_left_denies_by_itself)
{
    struct rig_options options = rig_defaults();
    options.capacity.connections = 2;
    rig = rig_create(options);
    rig->control_stalled = true;
    uint16_t asked = 0;
    for (;; asked++) {
        cr_assert_lt(asked, 1000);
        struct player *player = rig_dial(rig, asked);
        player->address.port = (uint16_t)(1000 + asked);
        rig_run_ms(rig, 5);
        if (throng_client_state(player->client) != THRONG_CLIENT_CONNECTING)
            break;
        throng_client_destroy(player->client);
        rig->players[--rig->player_count] = (struct player){0};
    }
    cr_assert_eq(throng_client_reason(rig->players->client), THRONG_DISCONNECT_DENIED);
    cr_assert_gt(asked, 2);

    rig_run_ms(rig, 11000); /* until their asks have lapsed */
    rig->control_stalled = false;
    rig_run_ms(rig, 100);
    rig_join(rig, asked + 1);
}

static void fill_port(struct player *player, const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    player->rig->ports[0].full = true;
}

static void empty_port(struct rig *polled)
{
    polled->ports[0].full = false;
}

Test(shortages, what_finds_no_buffer_in_mid_tick_is_sent_later)
{
    throng_actor actors[300];
    rig = rig_create(rig_defaults());
    struct player *player = game_join(rig, 1);
    const struct throng_class *cls = game_class(rig, (struct throng_class_spec){0});
    rig->taps = (struct rig_taps){.polled = empty_port, .sent = fill_port};
    for (uint32_t i = 0; i < COUNT_OF(actors); i++) {
        actors[i] = game_spawn(rig, cls, 1, 0);
        game_set(rig, actors[i], HEALTH, throng_uint(i));
    }
    game_frames(rig, 30);
    cr_assert_gt(rig_counter(rig, COUNTER_POOL_EMPTY), 0);
    for (uint32_t i = 0; i < COUNT_OF(actors); i++)
        cr_assert_eq(game_seen(player, actors[i], HEALTH), i);
    cr_assert_eq(player->event_count, COUNT_OF(actors));
}

static size_t count_replicas(void)
{
    size_t count = 0;
    for (uint32_t i = 0; i < rig->player_count; i++)
        count += throng_client_replica_count(rig->players[i].client);
    return count;
}

static void await_replicas(size_t count)
{
    for (int frames = 0; count_replicas() != count; frames++) {
        cr_assert_lt(frames, 100, "%zu replicas, not %zu", count_replicas(), count);
        rig_frame(rig);
    }
}

Test(shortages, channels_that_cannot_linger_close_at_once_and_the_others_in_their_time)
{
    enum {
        PLAYERS = 3,
        ACTORS = 16000,
    };
    struct rig_options options = rig_defaults();
    options.capacity.connections = PLAYERS;
    options.capacity.channels_per_connection = 1500; /* for each spare slot too */
    options.capacity.crowd_channels_per_connection = 0;
    options.model.rate_bytes_per_s = 2000000;
    rig = rig_create(options);
    const struct throng_class *cls =
        game_class(rig, (struct throng_class_spec){.relevant_timeout_s = 2});
    for (uint32_t i = 0; i < PLAYERS; i++)
        game_join(rig, i);
    for (uint32_t i = 0; i < ACTORS; i++)
        game_spawn(rig, cls, -5, 0);
    await_replicas((size_t)PLAYERS * ACTORS);

    for (uint32_t i = 0; i < PLAYERS; i++)
        game_view(&rig->players[i], 1000, 0);
    game_frames(rig, 30);
    uint64_t cut = rig_counter(rig, COUNTER_LINGERS_CUT);
    cr_assert(cut > 0 && cut < ACTORS, "%d were cut", (int)cut);
    cr_assert_eq(count_replicas(), (size_t)PLAYERS * ACTORS - cut);
    await_replicas(0);
}
