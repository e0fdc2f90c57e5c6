/* Bulk when there is more of it than fits: among items, among clients, and beside state. */
#include <stdio.h>

#include "tests/sim/rig/story.h"

enum {
    PHOTO = GAME_PROPERTIES,
    MAP,
    BAG,
    SKIN,
    LARGE = 64 << 10,
};

static const struct throng_class *album;

static void start(void)
{
    static const struct throng_property_spec number = {.type = THRONG_TYPE_UINT16};
    static const struct throng_property_spec properties[] = {
        {"photo", THRONG_TYPE_BYTES, .max_bytes = LARGE},
        {"map", THRONG_TYPE_BYTES, .max_bytes = LARGE},
        {"bag", THRONG_TYPE_COLLECTION, .element = &number, .key = &number, .max_count = 2000},
        {"skin", .type = THRONG_TYPE_ASSET},
    };
    story_start();
    album = story_class((struct throng_class_spec){"/Test/Album", .properties = properties,
                                                   COUNT_OF(properties),
                                                   .only_relevant_to_owner = true});
}

TestSuite(bulk_under_load, .init = start, .fini = story_stop);

static throng_actor spawn_for(const struct player *owner)
{
    throng_actor actor = spawn_named(album, "it");
    give_to(actor, owner);
    return actor;
}

Test(bulk_under_load, every_item_of_a_collection_that_is_edited_each_frame_arrives)
{
    throng_actor actor = spawn_for(ann);
    for (uint64_t frame = 1; frame <= 20 * SECOND; frame++) {
        for (uint64_t key = 0; key < 1000; key++)
            set_item(actor, BAG, key, throng_uint(frame));
        rig_frame(rig);
    }
    size_t count = throng_replica_item_count(game_replica(ann, actor), BAG);
    cr_assert_eq(count, 1000, "%zu of 1000 keys after 20 s", count);
}

Test(bulk_under_load, the_second_of_two_values_that_are_edited_each_frame_arrives)
{
    throng_actor actor = spawn_for(ann);
    for (unsigned frame = 1; frame <= 20 * SECOND; frame++) {
        game_set(rig, actor, PHOTO, blob_of(frame, 20000));
        game_set(rig, actor, MAP, blob_of(frame, 100));
        rig_frame(rig);
    }
    cr_assert_eq(value_seen(ann, actor, MAP).kind, THRONG_KIND_BYTES, "never arrived in 20 s");
}

/* They are at the lowest rate, and each is sent one value, which takes it over 30 s. */
static void let_slow_clients_download(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        struct player *other = story_dial(100 + i, (struct throng_client_options){0});
        give_client_trait(other, THRONG_CLIENT_TRAIT_RATE, 2000);
        game_set(rig, spawn_for(other), PHOTO, blob_of(1, LARGE));
    }
    game_frames(rig, 3 * SECOND);
}

Test(bulk_under_load, slow_clients_cost_a_healthy_one_nothing)
{
    let_slow_clients_download(60);
    throng_actor actor = spawn_for(ann);
    game_set(rig, actor, PHOTO, blob_of(1, LARGE));
    unsigned frames = 0;
    for (; frames < 120 * SECOND && !value_seen(ann, actor, PHOTO).as.span.size; frames++)
        rig_frame(rig);
    cr_assert_leq(frames, 2 * SECOND, "it took %.1f s", (double)frames / SECOND);
}

Test(bulk_under_load, a_path_travels_once_and_first_though_others_download)
{
    throng_actor actor = spawn_for(ann);
    let_slow_clients_download(20);
    game_set(rig, actor, SKIN, throng_string("/Skins/Oak"));
    transcript_forget(ann);
    game_frames(rig, SECOND);
    cr_expect_str_eq(transcript_of(ann), "asset /Skins/Oak, update it skin");
    for (int i = 0; i < 20; i++)
        game_set(rig, spawn_for(ann), SKIN, throng_string("/Skins/Oak"));
    game_frames(rig, SECOND);
    cr_expect_eq(wiretap_count(ann, "/Skins/Oak"), 1, "sent %u times",
                 wiretap_count(ann, "/Skins/Oak"));
}

/* State takes about nine tenths of the budget. A quarter of it carries 64 KiB in under 3 s. */
Test(bulk_under_load, bulk_gets_its_share_when_state_only_just_fits)
{
    throng_actor actor = spawn_for(ann), busy[4];
    for (int i = 0; i < 4; i++)
        busy[i] = spawn_named(plain, "busy");
    game_frames(rig, SECOND);
    game_set(rig, actor, PHOTO, blob_of(1, LARGE));
    unsigned frames = 0;
    for (; frames < 120 * SECOND && !value_seen(ann, actor, PHOTO).as.span.size; frames++) {
        char name[701];
        snprintf(name, sizeof name, "%-700u", frames);
        for (int i = 0; i < 4; i++)
            game_set(rig, busy[i], NAME, throng_string(name));
        rig_frame(rig);
    }
    cr_assert_leq(frames, 4 * SECOND, "it took %.1f s", (double)frames / SECOND);
}
