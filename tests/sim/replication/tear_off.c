/* Actors whose replication ends while clients keep them: torn off, or temporary. */
#include "tests/sim/rig/story.h"

TestSuite(tear_off, .init = story_start, .fini = story_stop);

static struct throng_replica *kept;

static void keep(void *user, struct throng_replica *replica, enum throng_despawn_reason reason)
{
    transcript_add(user, "keep %s", throng_despawn_reason_name(reason));
    throng_replica_keep(kept = replica);
}

static void tear_off(throng_actor actor)
{
    expect_ok(throng_server_tear_off(rig->server, actor));
}

/* At one update a second, only the tear-off makes the actor due. */
Test(tear_off, leaves_a_copy_with_the_last_values_whichever_packet_is_lost)
{
    struct player *cat = story_join(9, (struct throng_client_callbacks){.despawned = keep});
    for (uint32_t turn = 0; turn < 6; turn++) {
        throng_actor actor = spawn_named(slow, "corpse");
        HEARS(cat, "spawn corpse");
        uint64_t guid = throng_server_guid(rig->server, actor);
        game_set(rig, actor, HEALTH, throng_uint(turn + 1));
        tear_off(actor);
        game_frames(rig, turn / 2);
        frame_without(turn % 2 ? &cat->up : &cat->down);
        HEARS(cat, "update corpse health, keep torn_off");
        cr_assert_null(throng_client_find(cat->client, guid));
        cr_assert_eq(throng_replica_get(kept, HEALTH).as.natural, turn + 1);
        throng_replica_release(kept);
    }
    expect_traffic_to_stop();
}

Test(tear_off, ends_the_actor_for_the_simulation_and_for_those_who_come_later)
{
    throng_actor actor = spawn_named(plain, "corpse");
    game_view(bob, FAR, 0);
    HEARS(ann, "spawn corpse");
    tear_off(actor);
    cr_assert_eq(throng_server_set(rig->server, actor, HEALTH, throng_uint(1)), THRONG_NOT_FOUND);
    HEARS(ann, "despawn corpse torn_off");
    cr_assert_eq(world_status(rig->world).actors, 0);

    game_view(bob, 0, 0);
    HEARS(bob, "");
    struct player *late = story_dial(9, (struct throng_client_options){0});
    HEARS(late, "enter 0, synced");
}

Test(tear_off, in_the_frame_of_the_spawn_still_shows_the_actor_and_its_calls)
{
    throng_actor actor = spawn_named(plain, "spark");
    call_down(actor, ALL_RELIABLE, 1);
    tear_off(actor);
    frame_without(&ann->down);
    HEARS(ann, "spawn spark, call spark announce, despawn spark torn_off");
}

Test(tear_off, gives_each_client_only_what_it_is_entitled_to)
{
    throng_actor actor = spawn_named(plain, "corpse"), spy = spawn_named(plain, "spy");
    give_to(actor, ann);
    hide_from(spy, ann, true);
    HEARS(ann, "spawn corpse");
    HEARS_ALL(bob, "spawn corpse, spawn spy");
    game_set(rig, actor, SECRET, throng_uint(1));
    tear_off(actor);
    game_set(rig, spy, NAME, throng_string("unmasked"));
    hide_from(spy, bob, true);
    tear_off(spy);
    HEARS(ann, "update corpse secret, despawn corpse torn_off");
    cr_assert_eq(transcript_count(bob, "despawn corpse torn_off"), 1);
    cr_assert_eq(player_count_events(bob, UPDATED), 0);
    cr_assert_eq(throng_client_replica_count(bob->client), 0);
    cr_assert_eq(wiretap_count(ann, "unmasked") + wiretap_count(bob, "unmasked"), 0);
}

Test(tear_off, takes_the_subobjects_along_with_their_last_values)
{
    throng_actor actor = spawn_named(plain, "corpse"), arm = spawn_within(actor, slow, "arm");
    HEARS(ann, "spawn corpse, spawn arm");
    game_set(rig, arm, HEALTH, throng_uint(1));
    tear_off(actor);
    HEARS(ann, "update arm health, despawn arm torn_off, despawn corpse torn_off");
}

/* Temporary ----------------------------------------------------------------------------------- */

TestSuite(temporary, .init = story_start, .fini = story_stop);

static throng_actor fire(void)
{
    throng_actor actor =
        spawn_named(game_class(rig, (struct throng_class_spec){.temporary = true}), "shot");
    game_set(rig, actor, HEALTH, throng_uint(1));
    return actor;
}

Test(temporary, an_actor_is_shown_once_whether_its_open_or_the_ack_is_lost)
{
    fire();
    ann->down.loss = bob->up.loss = 1;
    game_frames(rig, SECOND);
    cr_assert_gt(wiretap_count(bob, "shot"), 1);
    ann->down.loss = bob->up.loss = 0;
    HEARS(ann, "spawn shot, despawn shot torn_off");
    HEARS(bob, "spawn shot, despawn shot torn_off");
    cr_assert_eq(throng_client_replica_count(ann->client), 0);
    expect_traffic_to_stop();
}

Test(temporary, a_later_write_costs_nothing_and_a_latecomer_gets_the_values_at_spawn)
{
    throng_actor actor = fire();
    HEARS(ann, "spawn shot, despawn shot torn_off");
    wiretap_forget(ann);
    game_set(rig, actor, HEALTH, throng_uint(2));
    HEARS(ann, "");
    cr_assert_eq(wiretap_bytes(ann), 0);

    story_join(9, (struct throng_client_callbacks){.despawned = keep});
    cr_assert_eq(throng_replica_get(kept, HEALTH).as.natural, 1);
}

Test(temporary, an_actor_is_not_sent_again_when_it_is_relevant_again_and_ends_unheard)
{
    throng_actor actor = fire();
    HEARS(ann, "spawn shot, despawn shot torn_off");
    game_view(ann, FAR, 0);
    game_frames(rig, 6 * SECOND);
    game_view(ann, 0, 0);
    HEARS(ann, "");
    hide_from(actor, ann, true);
    HEARS(ann, "");
    hide_from(actor, ann, false);
    HEARS(ann, "");
    cr_assert_eq(wiretap_count(ann, "shot"), 1);

    destroy(actor);
    HEARS(ann, "");
    spawn_named(plain, "heir");
    HEARS(ann, "spawn heir");
}

Test(temporary, a_class_with_an_rpc_or_with_bulk_is_refused)
{
    const struct throng_property_spec photo = {"photo", THRONG_TYPE_BYTES, .max_bytes = 2000};
    struct throng_class_spec spec = {"/Test/Shot", .extends = PAWN, .temporary = true};
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &spec), NULL, "temporary");
    spec = (struct throng_class_spec){"/Test/Shot", .properties = &photo, 1, .temporary = true};
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &spec), NULL, "temporary");
}
