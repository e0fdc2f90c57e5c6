/* What a channel sends, and how it mends a loss. */
#include <stdio.h>

#include "dataplane/snapshot.h"
#include "protocol/link/clock.h"
#include "tests/sim/rig/game.h"

static struct rig *rig;
static struct player *player;
static const struct throng_class *cls;
static throng_actor actor;

static void set_up(void)
{
    rig = rig_create(rig_defaults());
    player = game_join(rig, 7);
    cls = game_class(rig, (struct throng_class_spec){0});
    actor = game_spawn(rig, cls, 10, 0);
    game_frames(rig, 5);
}

static void tear_down(void)
{
    rig_destroy(rig);
}

TestSuite(delivery, .init = set_up, .fini = tear_down);

static uint64_t payload_bytes_of_frames(uint32_t count)
{
    uint64_t before = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
    game_frames(rig, count);
    return rig_counter(rig, COUNTER_PAYLOAD_BYTES) - before;
}

static void frame_lost_on(struct path *path)
{
    path->loss = 1;
    rig_frame(rig);
    path->loss = 0;
}

Test(delivery, an_unchanged_world_costs_only_keep_alives_at_10_hz)
{
    uint64_t packets = player->packets_down;
    game_move(rig, actor, 10.004, 0);
    cr_assert_eq(payload_bytes_of_frames(90), 0);
    cr_assert_eq(player->packets_down - packets, 30);
}

Test(delivery, a_step_travels_as_low_bits)
{
    game_move(rig, actor, 10.15, 0);
    /* Frame, time and slot; 5 presence bits, 4 + 2 * 5 bits for x and y, and 4 for z. */
    cr_assert_eq(payload_bytes_of_frames(1), 1 + time_size(rig->now.us) + 1 + 3);
    cr_assert_eq(throng_replica_get(game_replica(player, actor), POSITION).as.vector[0], 10.15);
}

Test(delivery, the_last_change_is_sent_again_when_it_is_lost)
{
    game_set(rig, actor, HEALTH, throng_uint(2));
    frame_lost_on(&player->down);
    cr_assert_eq(game_seen(player, actor, HEALTH), 0);
    game_frames(rig, 10);
    cr_assert_eq(game_seen(player, actor, HEALTH), 2);
    cr_assert_eq(rig_counter(rig, COUNTER_PACKETS_LOST), 1);
    cr_assert_eq(payload_bytes_of_frames(60), 0);
}

Test(delivery, a_value_that_goes_there_and_back_ends_back_though_the_ack_was_lost)
{
    game_set(rig, actor, HEALTH, throng_uint(5));
    frame_lost_on(&player->up);
    cr_assert_eq(game_seen(player, actor, HEALTH), 5);
    game_set(rig, actor, HEALTH, throng_uint(0));
    rig_frame(rig);
    cr_assert_eq(game_seen(player, actor, HEALTH), 0);
}

Test(delivery, a_client_any_number_of_changes_behind_ends_exact)
{
    double x = 10;
    for (int behind = 1; behind < 20; behind++) {
        game_set(rig, actor, HEALTH, throng_uint((uint64_t)behind));
        for (int i = 0; i < behind; i++) {
            game_move(rig, actor, x += 0.5, 0);
            frame_lost_on(&player->down);
        }
        game_move(rig, actor, x += 0.5, 0);
        rig_frame(rig);
        cr_assert_eq(throng_replica_get(game_replica(player, actor), POSITION).as.vector[0], x);
        cr_assert_eq(game_seen(player, actor, HEALTH), (uint64_t)behind);
    }
}

Test(delivery, a_path_travels_with_each_open_until_one_is_acked)
{
    char path[201] = {0};
    memset(path, 'p', sizeof path - 1);
    const struct throng_class *wordy = game_class(rig, (struct throng_class_spec){.path = path});

    player->up.loss = 1;
    for (int i = 0; i < 3; i++) {
        game_spawn(rig, wordy, 1, 0);
        game_spawn(rig, wordy, 2, 0);
        uint64_t bytes = payload_bytes_of_frames(1);
        cr_assert(bytes > 200 && bytes < 500, "once in a packet, not in %lu bytes", bytes);
    }
    cr_assert_eq(throng_client_replica_count(player->client), 7);
    player->up.loss = 0;
    game_frames(rig, 30);
    game_spawn(rig, wordy, 3, 0);
    cr_assert_lt(payload_bytes_of_frames(1), 40 + time_size(rig->now.us) + clock_size(rig->now.us));
}

Test(delivery, classes_larger_than_a_packet_arrive_in_parts_under_loss)
{
    static char names[MAX_PROPERTIES][MAX_NAME_BYTES];
    struct throng_property_spec specs[MAX_PROPERTIES];
    for (int i = 0; i < MAX_PROPERTIES; i++) {
        snprintf(names[i], sizeof names[i], "a_property_with_a_rather_long_name_%d", i);
        specs[i] = (struct throng_property_spec){names[i], .type = THRONG_TYPE_UINT32};
    }
    throng_actor wide[3];
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        struct throng_class_spec spec = {
            .always_relevant = true, .properties = specs, .property_count = MAX_PROPERTIES};
        wide[i] = throng_server_spawn(rig->server, game_class(rig, spec), THRONG_NO_CLIENT);
        game_set(rig, wide[i], MAX_PROPERTIES - 1, throng_uint(i + 1));
    }
    player->up.loss = player->down.loss = 0.3;
    game_frames(rig, 300);
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        cr_assert_eq(game_seen(player, wide[i], MAX_PROPERTIES - 1), i + 1);
}

Test(delivery, a_secret_reaches_the_owner_and_costs_a_bystander_not_a_byte)
{
    struct player *owner = game_join(rig, 8);
    throng_server_set_owner(rig->server, actor, owner->id);
    game_frames(rig, 5);

    uint64_t before = throng_client_stats(player->client).payload_bytes;
    for (uint64_t secret = 1; secret < 20; secret++) {
        game_set(rig, actor, SECRET, throng_uint(secret));
        rig_frame(rig);
        cr_assert_eq(game_seen(owner, actor, SECRET), secret);
    }
    cr_assert_eq(throng_client_stats(player->client).payload_bytes, before);
    cr_assert_eq(throng_replica_get(game_replica(player, actor), SECRET).kind, THRONG_KIND_NONE);
}

Test(delivery, a_new_owner_gets_the_secret_and_the_old_one_loses_it)
{
    struct player *heir = game_join(rig, 8);
    throng_server_set_owner(rig->server, actor, player->id);
    game_set(rig, actor, SECRET, throng_uint(1));
    game_frames(rig, 100);
    cr_assert_eq(game_seen(player, actor, SECRET), 1);

    /* An ack of the old owner's last update is still on its way when its sections change. */
    player->up.delay_ms = 50;
    game_set(rig, actor, HEALTH, throng_uint(1));
    rig_frame(rig);
    throng_server_set_owner(rig->server, actor, heir->id);
    game_set(rig, actor, SECRET, throng_uint(2));
    frame_lost_on(&player->down);
    cr_assert_eq(game_seen(heir, actor, SECRET), 2);

    game_set(rig, actor, HEALTH, throng_uint(2));
    game_frames(rig, 30);
    cr_assert_eq(game_seen(player, actor, HEALTH), 2);
    cr_assert_eq(throng_replica_get(game_replica(player, actor), SECRET).kind, THRONG_KIND_NONE);
    cr_assert_eq(player_count_events(player, SPAWNED), 1);
}

Test(delivery, an_index_that_is_reused_between_two_passes_is_another_actor)
{
    game_frames(rig, 100);
    uint64_t old_guid = throng_server_guid(rig->server, actor);
    throng_server_destroy_actor(rig->server, actor);
    rig_commit(rig);
    throng_actor successor = game_spawn(rig, cls, 10, 0);
    game_set(rig, successor, HEALTH, throng_uint(3));
    game_frames(rig, 3);

    cr_assert_eq(player->event_count, 3);
    cr_assert_eq(player->events[1].what, DESPAWNED);
    cr_assert_eq(player->events[1].guid, old_guid);
    cr_assert_eq(player->events[1].reason, THRONG_DESPAWN_DESTROYED);
    cr_assert_eq(game_seen(player, successor, HEALTH), 3);
}

Test(delivery, a_spawn_does_not_wait_for_the_close_of_the_actor_that_had_its_index)
{
    const struct throng_class *private =
        game_class(rig, (struct throng_class_spec){.only_relevant_to_owner = true});
    player->up.delay_ms = 400;
    for (int disowned_first = 0; disowned_first < 2; disowned_first++) {
        throng_actor former = throng_server_spawn(rig->server, private, player->id);
        rig_frame(rig);
        if (disowned_first) {
            throng_server_set_owner(rig->server, former, THRONG_NO_CLIENT);
            rig_frame(rig);
        }
        throng_server_destroy_actor(rig->server, former);
        rig_frame(rig);
        throng_actor successor = game_spawn(rig, cls, 10, 0);
        rig_frame(rig);
        cr_assert_not_null(game_replica(player, successor));
    }
}

Test(delivery, a_lost_close_is_sent_again)
{
    throng_server_destroy_actor(rig->server, actor);
    frame_lost_on(&player->down);
    cr_assert_eq(throng_client_replica_count(player->client), 1);
    game_frames(rig, 10);
    cr_assert_eq(throng_client_replica_count(player->client), 0);
    cr_assert_eq(payload_bytes_of_frames(30), 0);
}

/* Of a frame in which the actor changes, without its time. */
static uint64_t bytes_with_health(uint64_t health)
{
    game_set(rig, actor, HEALTH, throng_uint(health));
    uint64_t bytes = payload_bytes_of_frames(1);
    return bytes - time_size(rig->snapshot->time_us);
}

Test(delivery, a_close_is_in_each_packet_once_until_it_is_acked)
{
    enum {
        CLOSE_BYTES = 2
    };
    throng_actor other = game_spawn(rig, cls, 20, 0);
    game_frames(rig, 5);
    uint64_t usual = bytes_with_health(2);

    throng_server_destroy_actor(rig->server, other);
    player->down.loss = 1;
    cr_assert_eq(bytes_with_health(3), usual + CLOSE_BYTES);
    player->down.loss = 0;
    cr_assert_eq(throng_client_replica_count(player->client), 2);
    cr_assert_eq(bytes_with_health(4), usual + CLOSE_BYTES);
    cr_assert_eq(throng_client_replica_count(player->client), 1);

    game_frames(rig, 5);
    cr_assert_eq(bytes_with_health(5), usual);
}

Test(delivery, a_handle_is_a_reference_before_it_has_a_netguid)
{
    throng_actor target = game_spawn(rig, cls, 9000, 0);
    game_set(rig, actor, TARGET, throng_reference(target));
    rig_frame(rig);
    cr_assert_eq(throng_server_guid(rig->server, target), 4);
    cr_assert_eq(game_seen(player, actor, TARGET), 4);
}

Test(delivery, a_silent_connection_gets_no_state_until_it_is_heard)
{
    player->up.loss = 1;
    game_frames(rig, 46);
    game_set(rig, actor, HEALTH, throng_uint(4));
    cr_assert_eq(payload_bytes_of_frames(100), 0);
    player->up.loss = 0;
    game_frames(rig, 5);
    cr_assert_eq(game_seen(player, actor, HEALTH), 4);
}

Test(delivery, traffic_stops_on_a_path_slower_than_the_first_timeout)
{
    player->up.delay_ms = player->down.delay_ms = 600;
    game_set(rig, actor, HEALTH, throng_uint(6));
    game_frames(rig, 200);
    cr_assert_eq(game_seen(player, actor, HEALTH), 6);
    cr_assert_eq(payload_bytes_of_frames(100), 0);
}

Test(delivery, a_full_port_holds_the_pass_back_and_loses_nothing)
{
    rig->ports[0].full = true;
    game_set(rig, actor, HEALTH, throng_uint(8));
    cr_assert_eq(payload_bytes_of_frames(3), 0);
    rig->ports[0].full = false;
    rig_run_ms(rig, 1);
    cr_assert_eq(game_seen(player, actor, HEALTH), 8);
}
