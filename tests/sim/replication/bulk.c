/* How values that are not in the core travel. */
#include "tests/sim/rig/story.h"

enum {
    PHOTO = GAME_PROPERTIES,
    BAG,
    DIARY, /* owner only */
    LARGE = 64 << 10,
};

static const struct throng_class *album;
static throng_actor actor;

static void start(void)
{
    const struct throng_property_spec number = {.type = THRONG_TYPE_UINT16};
    const struct throng_property_spec properties[] = {
        {"photo", THRONG_TYPE_BYTES, .max_bytes = LARGE},
        {"bag", THRONG_TYPE_COLLECTION, .element = &number, .key = &number, .max_count = 2000},
        {"diary", THRONG_TYPE_STRING, THRONG_CONDITION_OWNER_ONLY, .max_bytes = LARGE},
    };
    story_start();
    album = story_class(
        (struct throng_class_spec){"/Test/Album", .properties = properties, COUNT_OF(properties)});
    actor = spawn_named(album, "it");
    HEARS(ann, "spawn it, update it photo");
    HEARS(bob, "spawn it, update it photo");
}

TestSuite(bulk, .init = start, .fini = story_stop);

static uint8_t photo_seen(const struct player *player)
{
    return blob_version(value_seen(player, actor, PHOTO));
}

Test(bulk, a_value_is_absent_until_it_has_arrived_whole_if_only_as_its_default)
{
    cr_assert_eq(value_seen(ann, actor, PHOTO).kind, THRONG_KIND_BYTES);
    actor = spawn_named(album, "next");
    game_set(rig, actor, PHOTO, blob_of(1, LARGE));
    game_frames(rig, SECOND / 2);
    HAS_HEARD(ann, "spawn next");
    cr_assert_eq(value_seen(ann, actor, PHOTO).kind, THRONG_KIND_NONE);
    HEARS(ann, "update next photo");
    cr_assert_eq(photo_seen(ann), 1);
}

/* 64 KiB take 0.7 s of the whole budget, and so under 2 s of any fair share. */
Test(bulk, an_edit_never_restarts_a_transfer_and_small_updates_keep_flowing)
{
    unsigned arrivals = 0;
    for (unsigned frame = 1; frame <= 8 * SECOND; frame++) {
        uint8_t before = photo_seen(ann);
        game_set(rig, actor, PHOTO, blob_of(frame, LARGE));
        game_set(rig, actor, HEALTH, throng_uint(frame));
        rig_frame(rig);
        cr_assert_geq(game_seen(ann, actor, HEALTH) + 1, frame);
        cr_assert_geq(photo_seen(ann), before);
        arrivals += photo_seen(ann) > before;
    }
    cr_assert(arrivals >= 4 && arrivals <= 12, "%u arrivals", arrivals);
    AWAIT(photo_seen(ann) == 8 * SECOND);
    expect_traffic_to_stop();
}

Test(bulk, only_the_item_that_changed_travels)
{
    for (uint64_t key = 0; key < 2000; key++)
        set_item(actor, BAG, key, throng_uint(1));
    AWAIT(throng_replica_item_count(game_replica(ann, actor), BAG) == 2000);
    game_frames(rig, SECOND);
    transcript_forget(ann);
    wiretap_forget(ann);
    set_item(actor, BAG, 5, throng_uint(1));
    set_item(actor, BAG, 1500, throng_uint(2));
    HEARS(ann, "change it bag 1500");
    cr_assert_lt(wiretap_bytes(ann), 30);
    EXPECT_REFUSAL(
        throng_server_set_item(rig->server, actor, BAG, throng_uint(2000), throng_uint(1)),
        THRONG_LIMIT, "2000");
}

Test(bulk, follows_its_actors_update_rate)
{
    actor = spawn_named(
        story_class((struct throng_class_spec){.update_hz = 2, .extends = "/Test/Album"}), "slow");
    set_item(actor, BAG, 1, throng_uint(0));
    AWAIT(transcript_count(ann, "add slow bag 1"));
    for (uint64_t frame = 1; frame <= 5 * SECOND; frame++) {
        set_item(actor, BAG, 1, throng_uint(frame));
        rig_frame(rig);
    }
    cr_assert_eq(transcript_count(ann, "change slow bag 1"), 5 * 2);
}

Test(bulk, a_transfer_ends_with_its_channel_and_never_lands_on_the_next_actor_in_that_slot)
{
    game_set(rig, actor, PHOTO, blob_of(1, LARGE));
    game_frames(rig, 5);
    frame_without(&ann->down);
    destroy(actor);
    game_frames(rig, 3);
    actor = spawn_named(album, "heir");
    HEARS(ann, "despawn it destroyed, spawn heir, update heir photo");
    cr_assert_eq(value_seen(ann, actor, PHOTO).as.span.size, 0);
    expect_traffic_to_stop();
}

Test(bulk, an_actor_that_comes_back_brings_it_all_again)
{
    set_item(actor, BAG, 1, throng_uint(1));
    set_item(actor, BAG, 2, throng_uint(1));
    HEARS(ann, "add it bag 1, add it bag 2");
    hide_from(actor, ann, true);
    HEARS(ann, "despawn it irrelevant");
    expect_ok(throng_server_remove_item(rig->server, actor, BAG, throng_uint(1)));
    game_set(rig, actor, PHOTO, blob_of(2, 5000));
    game_frames(rig, REST_FRAMES);
    hide_from(actor, ann, false);
    HEARS_ALL(ann, "spawn it, update it photo, add it bag 2");
    cr_assert_eq(photo_seen(ann), 2);
}

/* A word of four letters, so often that every fragment has it. */
static void write_diary(const char *word)
{
    static char text[20001];
    for (size_t at = 0; at + 1 < sizeof text; at++)
        text[at] = word[at % 4];
    game_set(rig, actor, DIARY, throng_string(text));
}

/* Ann owns the actor, and the diary is under way to her with some of it lost. */
static void interrupt_a_transfer(void)
{
    give_to(actor, ann);
    set_item(actor, BAG, 1, throng_uint(1));
    game_frames(rig, SECOND);
    write_diary("old!");
    rig_frame(rig);
    frame_without(&ann->down);
    cr_assert_gt(wiretap_count(ann, "old!"), 0);
    transcript_forget(ann);
    transcript_forget(bob);
    wiretap_forget(ann);
}

Test(scenarios_of_secret_bulk, new_owner, .init = start, .fini = story_stop)
{
    interrupt_a_transfer();
    cr_assert_eq(wiretap_count(bob, "old!"), 0);
    give_to(actor, bob);
    write_diary("new!");
    game_set(rig, actor, SECRET, throng_uint(0x2177656e)); /* the same four bytes */
    frame_without(&ann->down);

    /* All of Ann's and Bob's items are sent again, and those that they have cause no callback. */
    HEARS(bob, "update it secret, update it diary");
    HEARS(ann, "update it secret diary");
    cr_assert_eq(value_seen(bob, actor, DIARY).as.span.size, 20000);
    cr_assert_eq(value_seen(ann, actor, DIARY).kind, THRONG_KIND_NONE);
    cr_assert_eq(wiretap_count(ann, "old!"), 0, "a resend outlived the entitlement");
    cr_assert_eq(wiretap_count(ann, "new!"), 0);
    expect_traffic_to_stop();
}

Test(bulk, nothing_is_resent_to_a_client_that_the_actor_is_hidden_from)
{
    interrupt_a_transfer();
    hide_from(actor, ann, true);
    HEARS(ann, "despawn it irrelevant");
    cr_assert_eq(wiretap_count(ann, "old!"), 0);
    expect_traffic_to_stop();
}

Test(bulk, an_owner_that_is_back_before_any_ack_gets_the_whole_value)
{
    interrupt_a_transfer();
    give_to(actor, bob);
    frame_without(&ann->down);
    give_to(actor, ann);
    AWAIT(value_seen(ann, actor, DIARY).as.span.size == 20000);
    expect_traffic_to_stop();
    cr_assert_eq(value_seen(ann, actor, DIARY).as.span.size, 20000);
    cr_assert_eq(value_seen(bob, actor, DIARY).kind, THRONG_KIND_NONE);
}
