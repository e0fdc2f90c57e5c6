/* A client's "ready", and its first sync. */
#include "tests/sim/rig/story.h"

static const struct throng_client_options eager, manual = {.manual_ready = true};

static throng_actor spawn_in_space(const char *name, uint32_t space)
{
    throng_actor actor = spawn_named(plain, name);
    give_trait(actor, THRONG_TRAIT_SPACE, space);
    return actor;
}

TestSuite(ready, .init = story_start, .fini = story_stop);

Test(ready, by_default_a_token_admits_to_the_default_space_and_the_client_is_ready)
{
    spawn_named(plain, "lobby");
    struct player *cat = story_dial(9, eager);
    HEARS(cat, "enter 0, spawn lobby, synced");
    HEARS(SIMULATION, "ready 9 0");
    give_client_trait(cat, THRONG_CLIENT_TRAIT_SPACE, 5);
    HEARS_ALL(cat, "enter 5, despawn lobby irrelevant, synced");
    HEARS(SIMULATION, "ready 9 5");
    expect_traffic_to_stop();
}

Test(ready, a_client_gets_no_actor_before_it_says_so_and_again_in_each_space)
{
    spawn_named(plain, "lobby");
    spawn_in_space("arena", 4);
    struct player *cat = story_dial(9, manual);
    HEARS(cat, "enter 0");
    HAS_HEARD(SIMULATION, "");
    throng_client_ready(cat->client);
    HEARS(cat, "spawn lobby, synced");
    HEARS(SIMULATION, "ready 9 0");

    give_client_trait(cat, THRONG_CLIENT_TRAIT_SPACE, 4);
    HEARS_ALL(cat, "enter 4, despawn lobby irrelevant");
    HAS_HEARD(SIMULATION, "");
    cr_assert_not(throng_client_is_synced(cat->client));
    cr_assert_eq(wiretap_count(cat, "arena"), 0);
    throng_client_ready(cat->client);
    HEARS(cat, "spawn arena, synced");
    HEARS(SIMULATION, "ready 9 4");
    expect_traffic_to_stop();
}

Test(ready, for_one_space_does_not_count_for_the_next_though_it_arrives_after_the_move)
{
    spawn_in_space("arena", 4);
    struct player *cat = story_dial(9, manual);
    HEARS(cat, "enter 0");
    cat->up.delay_ms = 200;
    throng_client_ready(cat->client);
    give_client_trait(cat, THRONG_CLIENT_TRAIT_SPACE, 4);
    HEARS(cat, "enter 4");
    throng_client_ready(cat->client);
    HEARS(cat, "spawn arena, synced");
}

Test(ready, until_then_only_a_reliable_owner_call_brings_its_actor)
{
    struct player *cat = story_dial(9, manual);
    HEARS(cat, "enter 0");
    throng_actor own = spawn_named(plain, "own"), other = spawn_named(plain, "other");
    give_to(own, cat);
    call_down(other, ALL_RELIABLE, 1);
    call_down(own, OWNER_UNRELIABLE, 2);
    HEARS(cat, "");
    call_down(own, OWNER_RELIABLE, 3);
    HEARS(cat, "spawn own, call own tell");
    game_set(rig, own, HEALTH, throng_uint(1));
    call_down(own, ALL_RELIABLE, 4);
    HEARS(cat, "update own health, call own announce");
    throng_client_ready(cat->client);
    HEARS(cat, "spawn other, synced");
}

static throng_actor album;

static void expect_everything(void *user)
{
    const struct player *player = user;
    cr_assert_geq(throng_client_replica_count(player->client), 1001);
    cr_assert_eq(blob_version(value_seen(player, album, GAME_PROPERTIES)), 1);
    transcript_add(player, "synced");
}

/* Meanwhile the world does not stand still, and packets are lost. */
Test(ready, the_first_sync_is_complete_once_all_that_was_relevant_has_arrived_with_its_bulk)
{
    const struct throng_property_spec photo = {"photo", THRONG_TYPE_BYTES, .max_bytes = 50000};
    album = spawn_named(story_class((struct throng_class_spec){.properties = &photo, 1}), "album");
    game_set(rig, album, GAME_PROPERTIES, blob_of(1, photo.max_bytes));
    for (int i = 0; i < 1000; i++)
        game_spawn(rig, plain, -99, 0);
    struct player *cat =
        story_dial(9, (struct throng_client_options){.callbacks.synced = expect_everything});
    cat->up = cat->down = (struct path){.loss = 0.1, .delay_ms = 20};
    throng_actor passer = 0;
    for (int frame = 0; frame < PATIENCE && !throng_client_is_synced(cat->client); frame++) {
        if (passer)
            destroy(passer);
        passer = game_spawn(rig, plain, 1, 0);
        game_set(rig, album, HEALTH, throng_uint((uint64_t)frame));
        rig_frame(rig);
    }
    game_frames(rig, SECOND);
    cr_assert_eq(transcript_count(cat, "synced"), 1);
}

Test(ready, the_first_sync_does_not_wait_for_bulk_that_keeps_changing)
{
    const struct throng_property_spec photo = {"photo", THRONG_TYPE_BYTES, .max_bytes = 20000};
    album = spawn_named(story_class((struct throng_class_spec){.properties = &photo, 1}), "album");
    struct player *cat = story_dial(9, eager);
    for (unsigned frame = 1; frame <= 3 * SECOND; frame++) {
        game_set(rig, album, GAME_PROPERTIES, blob_of(frame, photo.max_bytes));
        rig_frame(rig);
    }
    cr_assert_eq(transcript_count(cat, "synced"), 1);
}

Test(ready, waits_for_the_levels_that_were_loaded_before_it)
{
    const struct throng_placement well = {"well", .class_path = PAWN};
    const struct throng_level_spec farm = {"Farm", &well, 1};
    throng_actor placed;
    expect_ok(throng_server_add_level(rig->server, &farm, 0, &placed));
    struct player *cat = story_dial(9, manual);
    HEARS(cat, "enter 0");
    cr_assert_eq(throng_client_load_level(cat->client, &farm, NULL), THRONG_OK);
    throng_client_ready(cat->client);
    frame_without(&cat->up);
    HEARS(cat, "spawn it, synced");
    HEARS(SIMULATION, "load 9 Farm, ready 9 0");
}

static void count_ready(void *context, uint64_t client_id, uint32_t space)
{
    (void)client_id, (void)space;
    ++*(unsigned *)context;
}

Test(ready, a_simulation_that_attaches_late_hears_who_is_ready)
{
    unsigned ready = 0;
    struct source_events events = {.context = &ready, .ready = count_ready};
    struct source *source = world_attach(rig->world, &events);
    world_tell_of_clients(rig->world, &events);
    game_frames(rig, SECOND);
    world_detach(rig->world, source);
    cr_assert_eq(ready, 2, "%u of 2", ready);
}
