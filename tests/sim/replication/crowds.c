/* A crowd far larger than its budget: what must not wait for the round, and what a tick looks at.
 */
#include <math.h>

#include "tests/sim/rig/story.h"

enum {
    CROWD = 2200, /* more blocks than a connection names itself */
    NEAREST = 70, /* more than one front holds */
    RATE = 40000,
};

static const struct throng_class *walker;
static throng_actor crowd[CROWD];
static uint32_t step;

/* In a spiral round the origin, so that their distances rise with their numbers. */
static void place(uint32_t i)
{
    double radius = 0.05 * i + (i < NEAREST ? 1 : 3), angle = i + 0.002 * step;
    game_move(rig, crowd[i], radius * cos(angle), radius * sin(angle));
    game_set(rig, crowd[i], HEALTH, throng_uint(step));
}

/* Ann's events are then those of that time. */
static void play(uint32_t frames)
{
    ann->event_count = 0;
    for (; frames; frames--) {
        step++;
        for (uint32_t i = 0; i < CROWD; i++)
            if (crowd[i])
                place(i);
        rig_frame(rig);
    }
}

static void gather(uint32_t lean_channels)
{
    struct rig_options options = rig_defaults();
    options.capacity.actors = 2 * CROWD;
    options.capacity.crowd_channels_per_connection = lean_channels;
    options.model.rate_bytes_per_s = RATE;
    story_start_alone(options);
    walker = story_class((struct throng_class_spec){.nearest = NEAREST});
    for (uint32_t i = 0; i < CROWD; i++)
        crowd[i] = game_spawn(rig, walker, 0, 0);
    ann = game_join(rig, 1);
    for (int seconds = 0; !throng_client_is_synced(ann->client); seconds++) {
        cr_assert_lt(seconds, 10);
        play(SECOND);
    }
    play(2 * SECOND);
}

static void gather_lean(void)
{
    gather(CROWD);
}

TestSuite(crowds, .init = gather_lean, .fini = story_stop);
TestSuite(crowds_in_full_blocks, .fini = story_stop);

static uint32_t events_of(uint64_t guid, enum happening what)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ann->event_count; i++)
        count += ann->events[i].what == what && ann->events[i].guid == guid;
    return count;
}

static uint32_t updates_of(throng_actor actor)
{
    return events_of(throng_server_guid(rig->server, actor), UPDATED);
}

static void expect_nearest_always_and_the_rest_in_turn(void)
{
    uint64_t whole_scans = rig_counter(rig, COUNTER_WHOLE_SCANS);
    play(4 * SECOND);
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t i = 0; i < CROWD; i++) {
        uint32_t updates = updates_of(crowd[i]);
        if (i < NEAREST) {
            cr_assert_eq(updates, 4 * SECOND, "number %u had %u", i, updates);
        } else {
            least = (uint32_t)min_u64(least, updates);
            most = (uint32_t)max_u64(most, updates);
        }
    }
    cr_assert(least >= 2 && most <= least + 1, "the rest had %u to %u", least, most);
    cr_assert_eq(rig_counter(rig, COUNTER_WHOLE_SCANS), whole_scans);

    game_frames(rig, 3 * SECOND);
    for (uint32_t i = 0; i < CROWD; i++)
        cr_assert_eq(game_seen(ann, crowd[i], HEALTH), step);
    expect_traffic_to_stop();
}

Test(crowds, the_nearest_go_in_every_tick_and_the_rest_in_turn_with_no_whole_scan)
{
    expect_nearest_always_and_the_rest_in_turn();
}

Test(crowds_in_full_blocks, are_served_in_the_same_way)
{
    gather(0);
    expect_nearest_always_and_the_rest_in_turn();
}

Test(crowds, a_destroy_a_hiding_and_a_spawn_do_not_wait_for_the_round)
{
    uint64_t whole_scans = rig_counter(rig, COUNTER_WHOLE_SCANS);
    for (uint32_t i = 3; i < CROWD; i += 700) {
        uint64_t guid = throng_server_guid(rig->server, crowd[i]);
        destroy(crowd[i]);
        crowd[i] = 0;
        hide_from(crowd[i + 1], ann, true);
        play(1);
        cr_assert_eq(events_of(guid, DESPAWNED), 1);
        cr_assert_null(game_replica(ann, crowd[i + 1]));
        play(3);

        crowd[i] = game_spawn(rig, walker, 0, 0);
        hide_from(crowd[i + 1], ann, false);
        play(1);
        cr_assert(game_replica(ann, crowd[i]) && game_replica(ann, crowd[i + 1]), "number %u", i);
    }
    cr_assert_eq(rig_counter(rig, COUNTER_WHOLE_SCANS), whole_scans);
}

Test(crowds, a_lost_close_is_sent_again_without_waiting_for_the_round)
{
    hide_from(crowd[1500], ann, true);
    ann->down.loss = 1;
    play(1);
    ann->down.loss = 0;
    cr_assert_not_null(game_replica(ann, crowd[1500]));
    play(3);
    cr_assert_null(game_replica(ann, crowd[1500]));
}

Test(crowds, the_owner_of_one_of_the_nearest_gets_and_loses_its_section_at_once)
{
    game_set(rig, crowd[5], SECRET, throng_uint(7));
    give_to(crowd[5], ann);
    play(1);
    cr_assert_eq(game_seen(ann, crowd[5], SECRET), 7);
    play(SECOND);
    cr_assert_eq(updates_of(crowd[5]), SECOND);
    give_to(crowd[5], NULL);
    play(1);
    cr_assert_eq(value_seen(ann, crowd[5], SECRET).kind, THRONG_KIND_NONE);
    play(SECOND);
    cr_assert_eq(updates_of(crowd[5]), SECOND);
}

Test(crowds, an_ordinary_actor_and_unreliable_calls_are_not_crowded_out)
{
    throng_actor cart = spawn_named(plain, "cart");
    play(2);
    uint64_t calls = rig_counter(rig, COUNTER_CALLS_SENT);
    for (uint32_t frame = 1; frame <= SECOND; frame++) {
        game_set(rig, cart, HEALTH, throng_uint(frame));
        call_down(cart, ALL_UNRELIABLE, frame);
        call_down(crowd[0], ALL_UNRELIABLE, frame);
        play(1);
        cr_assert_eq(game_seen(ann, cart, HEALTH), frame);
    }
    cr_assert_eq(rig_counter(rig, COUNTER_CALLS_SENT), calls + 2 * SECOND);
}

Test(crowds, ordinary_actors_that_would_fill_the_budget_take_turns_with_the_round)
{
    throng_actor carts[400];
    for (size_t i = 0; i < COUNT_OF(carts); i++)
        carts[i] = game_spawn(rig, plain, 0, 0);
    uint32_t began = step;
    for (uint32_t frame = 1; frame <= 6 * SECOND; frame++) {
        for (size_t i = 0; i < COUNT_OF(carts); i++)
            game_set(rig, carts[i], HEALTH, throng_uint(frame));
        play(1);
    }
    for (size_t i = 0; i < COUNT_OF(carts); i++)
        cr_assert_gt(game_seen(ann, carts[i], HEALTH), 5 * SECOND);
    for (uint32_t i = 0; i < CROWD; i++)
        cr_assert_gt(game_seen(ann, crowd[i], HEALTH), i < NEAREST ? step - 1 : began + SECOND);
}

Test(crowds, the_nearest_do_not_shut_out_the_rest_when_they_alone_fill_the_budget)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 8000);
    play(SECOND);
    hide_from(crowd[1500], ann, true);
    play(9);
    cr_assert_null(game_replica(ann, crowd[1500]));
    play(2 * SECOND);
    uint32_t of_the_rest = 0;
    for (uint32_t i = NEAREST; i < CROWD; i++)
        of_the_rest += updates_of(crowd[i]);
    cr_assert_gt(of_the_rest, ann->event_count / 10);
    cr_assert_lt(of_the_rest, ann->event_count / 2);
}

Test(crowds, actors_that_a_client_may_not_have_take_no_place_among_its_nearest)
{
    for (uint32_t i = 0; i < NEAREST; i++)
        hide_from(crowd[i], ann, true);
    play(SECOND);
    play(SECOND);
    for (uint32_t i = NEAREST; i < 2 * NEAREST - 5; i++)
        cr_assert_eq(updates_of(crowd[i]), SECOND, "number %u", i);
}

Test(crowds, a_fast_actor_elsewhere_causes_no_whole_scan_and_is_seen_when_it_flies_by)
{
    throng_actor shot = game_spawn(rig, plain, -600, 0);
    uint64_t whole_scans = rig_counter(rig, COUNTER_WHOLE_SCANS);
    game_view(ann, 5, 0);
    for (int frame = 1; frame <= 60; frame++) {
        game_move(rig, shot, -600 + 9.5 * frame, 0);
        play(1);
    }
    cr_assert_not_null(game_replica(ann, shot));
    cr_assert_eq(rig_counter(rig, COUNTER_WHOLE_SCANS), whole_scans);
}

Test(crowds, a_viewer_that_leaves_and_comes_back_gets_everybody_again)
{
    for (int visit = 0; visit < 2; visit++) {
        game_view(ann, FAR, 0);
        play(SECOND);
        cr_assert_eq(throng_client_replica_count(ann->client), CROWD, "they linger");
        AWAIT(throng_client_replica_count(ann->client) == 0);
        play(3);
        game_view(ann, 0, 0);
        play(1);
        AWAIT(throng_client_replica_count(ann->client) == CROWD);
    }
}

/* Late acks ----------------------------------------------------------------------------------- */

TestSuite(late_acks, .init = story_start, .fini = story_stop);

static double bytes_per_update(throng_actor *walkers, size_t count)
{
    uint64_t bytes = 0, updates = 0;
    for (uint32_t frame = 0; frame < 6 * SECOND; frame++, step++) {
        if (frame == 4 * SECOND) {
            bytes = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
            updates = rig_counter(rig, COUNTER_UPDATES);
        }
        for (size_t i = 0; i < count; i++)
            game_move(rig, walkers[i], 0.1 * step, (double)i);
        rig_frame(rig);
    }
    return (double)(rig_counter(rig, COUNTER_PAYLOAD_BYTES) - bytes) /
           (double)(rig_counter(rig, COUNTER_UPDATES) - updates);
}

Test(late_acks, still_get_deltas_and_not_full_records)
{
    throng_actor walkers[100];
    for (size_t i = 0; i < COUNT_OF(walkers); i++)
        walkers[i] = spawn_named(plain, "one whose full record is long");
    double prompt = bytes_per_update(walkers, COUNT_OF(walkers));
    ann->up.delay_ms = bob->up.delay_ms = 400;
    double late = bytes_per_update(walkers, COUNT_OF(walkers));
    cr_assert(late > prompt && late < prompt + 3, "%.1f bytes, against %.1f", late, prompt);
}
