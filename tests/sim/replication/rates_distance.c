/* Rates that depend on distance: a class's bands, and its nearest. */
#include "tests/sim/rig/story.h"

static uint64_t frame;

/* Writes to each in every frame for so long. The players' events are then those of that time. */
static void write_for(uint32_t frames, const throng_actor *actors, size_t count)
{
    ann->event_count = bob->event_count = 0;
    for (; frames; frames--) {
        frame++;
        for (size_t i = 0; i < count; i++)
            game_set(rig, actors[i], HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
}

static uint32_t updates_of(const struct player *player, throng_actor actor)
{
    uint64_t guid = throng_server_guid(rig->server, actor);
    uint32_t count = 0;
    for (uint32_t i = 0; i < player->event_count; i++)
        count += player->events[i].what == UPDATED && player->events[i].guid == guid;
    return count;
}

#define EXPECT_UPDATES(player, actor, expected)                \
    cr_assert(updates_of(player, actor) + 1 >= (expected) &&   \
                  updates_of(player, actor) <= (expected) + 1, \
              "%u updates, not %u", updates_of(player, actor), (unsigned)(expected))

/* Bands --------------------------------------------------------------------------------------- */

TestSuite(bands, .init = story_start, .fini = story_stop);

static throng_actor spawn_banded(double x)
{
    throng_actor actor =
        spawn_named(story_class((struct throng_class_spec){.bands = {{50, 10}, {100, 2}}}), "deer");
    game_move(rig, actor, x, 0);
    return actor;
}

Test(bands, an_actor_is_sent_at_the_rate_of_the_band_that_it_is_in_for_each_client)
{
    const throng_actor actors[] = {spawn_banded(49), spawn_banded(51), spawn_banded(99),
                                   spawn_banded(101)};
    const uint32_t to_ann[] = {30, 10, 10, 2}, to_bob[] = {2, 10, 10, 30};
    game_view(bob, 150, 0);
    game_frames(rig, SECOND);
    write_for(10 * SECOND, actors, COUNT_OF(actors));
    for (size_t i = 0; i < COUNT_OF(actors); i++) {
        EXPECT_UPDATES(ann, actors[i], 10 * to_ann[i]);
        EXPECT_UPDATES(bob, actors[i], 10 * to_bob[i]);
    }

    /* The last write arrives within the slowest period, though none follows it. */
    game_frames(rig, SECOND / 2 + 1);
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        cr_assert_eq(game_seen(ann, actors[i], HEALTH), frame);
    expect_traffic_to_stop();
}

Test(bands, the_nearest_viewer_counts_and_the_rate_follows_it_at_once)
{
    throng_actor actor = spawn_banded(120);
    game_frames(rig, SECOND);
    write_for(2 * SECOND, &actor, 1);
    EXPECT_UPDATES(ann, actor, 4);
    expect_ok(throng_server_viewer_point(rig->server, ann->id, 2, 120, 40, 0, 0));
    write_for(2 * SECOND, &actor, 1);
    EXPECT_UPDATES(ann, actor, 60);
    expect_ok(throng_server_viewer_point(rig->server, ann->id, 2, 120, 40, 40, 0));
    write_for(2 * SECOND, &actor, 1);
    EXPECT_UPDATES(ann, actor, 20);
}

Test(bands, do_not_hold_back_a_spawn_a_forced_update_a_call_or_a_despawn)
{
    throng_actor actor = spawn_banded(120);
    rig_frame(rig);
    HAS_HEARD(ann, "spawn deer");
    write_for(3, &actor, 1);
    HAS_HEARD(ann, "");
    expect_ok(throng_server_force_update(rig->server, actor));
    write_for(1, &actor, 1);
    HAS_HEARD(ann, "update deer health");
    write_for(3, &actor, 1);
    HAS_HEARD(ann, "");
    call_down(actor, ALL_UNRELIABLE, 1);
    write_for(1, &actor, 1);
    HAS_HEARD(ann, "update deer health, call deer shout");
    destroy(actor);
    rig_frame(rig);
    HAS_HEARD(ann, "despawn deer destroyed");
}

Test(bands, a_forced_update_also_brings_what_was_held_back_before_it)
{
    throng_actor actor = spawn_banded(120);
    rig_frame(rig);
    write_for(3, &actor, 1);
    HAS_HEARD(ann, "spawn deer");
    expect_ok(throng_server_force_update(rig->server, actor));
    rig_frame(rig);
    HAS_HEARD(ann, "update deer health");
}

Test(bands, hold_for_bulk_too)
{
    const struct throng_property_spec photo = {"photo", THRONG_TYPE_BYTES, .max_bytes = 2000};
    throng_actor actor = game_spawn(
        rig, story_class((struct throng_class_spec){.properties = &photo, 1, .bands = {{100, 2}}}),
        120, 0);
    HEARS(ann, "spawn it, update it photo");
    ann->event_count = 0;
    for (unsigned version = 1; version <= 5 * SECOND; version++) {
        game_set(rig, actor, GAME_PROPERTIES, blob_of(version, 10));
        rig_frame(rig);
    }
    EXPECT_UPDATES(ann, actor, 5 * 2);
    AWAIT(blob_version(value_seen(ann, actor, GAME_PROPERTIES)) == 5 * SECOND);
}

Test(bands, a_lost_update_is_still_mended)
{
    throng_actor actor = spawn_banded(120);
    game_frames(rig, SECOND);
    game_set(rig, actor, HEALTH, throng_uint(1));
    frame_without(&ann->down);
    cr_assert(game_seen(ann, actor, HEALTH) == 0 && game_seen(bob, actor, HEALTH) == 1);
    expect_traffic_to_stop();
    cr_assert_eq(game_seen(ann, actor, HEALTH), 1);
}

/* Nearest ------------------------------------------------------------------------------------- */

TestSuite(nearest, .init = story_start, .fini = story_stop);

enum {
    CROWD = 200,
    NEAREST = 5,
};

static throng_actor crowd[CROWD];

/* In a row along X. The table of weights gives those ahead up to ten times those behind. */
static void gather(void)
{
    const struct throng_class *cls = story_class((struct throng_class_spec){.nearest = NEAREST});
    for (int i = 0; i < CROWD; i++)
        crowd[i] = game_spawn(rig, cls, 0.5 * (i - 100), 0);
    AWAIT(throng_client_replica_count(ann->client) == CROWD);
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 5500);
}

static void expect_first_from(size_t first)
{
    write_for(2 * SECOND, crowd, CROWD);
    write_for(10 * SECOND, crowd, CROWD);
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < CROWD; i++) {
        uint32_t updates = updates_of(ann, crowd[i]);
        if (i >= first && i < first + NEAREST) {
            EXPECT_UPDATES(ann, crowd[i], 10 * SECOND);
        } else {
            least = (uint32_t)min_u64(least, updates);
            most = (uint32_t)max_u64(most, updates);
        }
    }
    /* A turn comes round after a whole number of ticks, so two waits may differ by one. */
    cr_assert(most <= 10 * SECOND / 4 && 10.0 * SECOND / least - 10.0 * SECOND / most <= 1.1,
              "the rest had %u to %u updates", least, most);
}

Test(nearest, go_out_in_every_tick_and_the_rest_take_equal_turns_wherever_they_are)
{
    gather();
    expect_first_from(98);
    game_view(ann, 60, 0);
    expect_first_from(CROWD - NEAREST);
}

Test(nearest, hold_nobody_back_while_everything_fits)
{
    gather();
    write_for(SECOND, crowd, CROWD);
    cr_assert_eq(player_count_events(bob, UPDATED), CROWD * SECOND);
    cr_assert_lt(player_count_events(ann, UPDATED), CROWD * SECOND / 2);
}
