/* Map-placed actors: what both ends have from their own files, and what travels of them. */
#include <stdio.h>

#include "tests/sim/rig/story.h"

enum {
    DOOR,
    TOWER,            /* out of range, as are all after it */
    STALL,            /* the only one with a skin */
    PLACEMENTS = 130, /* which takes three words of bits */
    SKIN = GAME_PROPERTIES,
};

static char paths[PLACEMENTS][16];
static struct throng_named_value values[PLACEMENTS][4];
static struct throng_placement placements[PLACEMENTS];
static const struct throng_level_spec town = {"Town", placements, PLACEMENTS};
static throng_actor actors[PLACEMENTS];

static void start(void)
{
    static const struct throng_property_spec skin = {"skin", .type = THRONG_TYPE_ASSET};
    for (int i = 0; i < PLACEMENTS; i++) {
        snprintf(paths[i], sizeof paths[i], i == DOOR ? "door" : "tower%d", i);
        values[i][0] = (struct throng_named_value){"health", throng_uint(100)};
        values[i][1] = (struct throng_named_value){"name", throng_string(paths[i])};
        values[i][2] = (struct throng_named_value){"position", throng_vec3(1000 * i, 5, 0)};
        values[i][3] = (struct throng_named_value){"skin", throng_string("/Skins/Oak")};
        placements[i] =
            (struct throng_placement){paths[i], "/Test/Prop", values[i], i == STALL ? 4 : 3};
    }
    story_start();
    story_class((struct throng_class_spec){"/Test/Prop", .properties = &skin, 1});
    expect_ok(throng_server_add_level(rig->server, &town, 0, actors));
}

TestSuite(levels, .init = start, .fini = story_stop);

static void load(const struct player *player, const struct throng_level_spec *level)
{
    struct throng_error error;
    cr_assert_eq(throng_client_load_level(player->client, level, &error), THRONG_OK, "%s",
                 error.message);
}

static void unload_town(const struct player *player)
{
    cr_assert_eq(throng_client_unload_level(player->client, "Town", NULL), THRONG_OK);
}

static void let_ann_in(void)
{
    load(ann, &town);
    HEARS(ann, "spawn door");
    HEARS(SIMULATION, "load 7 Town");
}

Test(levels, an_actor_replicates_once_the_client_has_loaded_its_level)
{
    give_to(actors[DOOR], bob);
    call_down(actors[DOOR], ALL_RELIABLE, 1);
    HEARS(ann, "");
    let_ann_in();
    HEARS(bob, "");
    cr_assert_eq(throng_client_replica_count(ann->client), 1);

    uint32_t placement = PLACEMENTS;
    const struct throng_replica *door = game_replica(ann, actors[DOOR]);
    cr_assert_str_eq(throng_replica_level(door, &placement), "Town");
    cr_assert_eq(placement, DOOR);
    cr_assert_eq(throng_replica_guid(door) % 2, 1, "a static NetGUID is odd");
    game_set(rig, actors[DOOR], HEALTH, throng_uint(99));
    call_down(actors[DOOR], ALL_RELIABLE, 2);
    HEARS(ann, "update door health, call door announce");
}

Test(levels, only_differences_from_the_level_travel)
{
    game_set(rig, actors[DOOR], HEALTH, throng_uint(0));
    let_ann_in();
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 0);
    cr_assert_eq(value_seen(ann, actors[DOOR], POSITION).as.vector[1], 5);
    cr_assert_eq(wiretap_count(ann, "door"), 0);

    game_set(rig, actors[TOWER], NAME, throng_string("ruin"));
    game_view(ann, 1000, 0);
    AWAIT(game_replica(ann, actors[TOWER]));
    cr_assert_eq(game_seen(ann, actors[TOWER], HEALTH), 100);
    cr_assert_eq(wiretap_count(ann, "ruin"), 1);
}

Test(levels, a_path_that_the_level_has_is_known_and_does_not_travel)
{
    load(ann, &town);
    game_view(ann, 1000 * STALL, 0);
    HEARS(ann, "asset /Skins/Oak, spawn tower2");
    cr_assert_str_eq(throng_client_asset_path(ann->client, game_seen(ann, actors[STALL], SKIN)),
                     "/Skins/Oak");
    cr_assert_eq(wiretap_count(ann, "/Skins/Oak"), 0);
    game_set(rig, actors[STALL], SKIN, throng_string("/Skins/Ash"));
    HEARS(ann, "asset /Skins/Ash, update tower2 skin");
}

Test(levels, a_value_that_is_back_at_the_levels_ends_there_though_the_open_is_unacked)
{
    game_set(rig, actors[DOOR], HEALTH, throng_uint(40));
    ann->up.delay_ms = 300;
    load(ann, &town);
    AWAIT(game_replica(ann, actors[DOOR]));
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 40);
    game_set(rig, actors[DOOR], HEALTH, throng_uint(100));
    HEARS(ann, "spawn door, update door health");
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 100);
}

Test(levels, other_values_are_refused_by_name_and_other_levels_go_on)
{
    const struct throng_placement well = {"well", .class_path = PAWN};
    const struct throng_level_spec farm = {"Farm", &well, 1};
    throng_actor well_actor;
    expect_ok(throng_server_add_level(rig->server, &farm, 0, &well_actor));
    destroy(actors[TOWER]);
    values[PLACEMENTS - 1][0].value = throng_uint(101);
    load(ann, &town);
    load(ann, &farm);
    HEARS_ALL(ann, "refuse Town, spawn it");
    HEARS(SIMULATION, "conflict 7 Town, load 7 Farm");

    unload_town(ann);
    values[PLACEMENTS - 1][0].value = throng_uint(100);
    load(ann, &town);
    HEARS_ALL(ann, "spawn door, gone Town 1");
}

Test(levels, out_of_range_an_actor_is_stale_and_it_comes_back_current)
{
    let_ann_in();
    game_view(ann, -FAR, 0);
    HEARS(ann, "despawn door stale");
    game_set(rig, actors[DOOR], HEALTH, throng_uint(1));
    game_view(ann, 0, 0);
    HEARS(ann, "spawn door");
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 1);
}

Test(levels, near_far_and_late_clients_each_learn_once_which_were_destroyed)
{
    let_ann_in();
    destroy(actors[DOOR]);
    destroy(actors[63]);
    frame_without(&ann->down);
    HEARS_ALL(ann, "despawn door destroyed, gone Town 0, gone Town 63");
    destroy(actors[1]);
    destroy(actors[64]);
    destroy(actors[129]);
    HEARS_ALL(ann, "gone Town 1, gone Town 64, gone Town 129");
    HEARS(bob, "");

    struct player *late = story_dial(9, (struct throng_client_options){0});
    load(late, &town);
    AWAIT(throng_client_is_synced(late->client));
    cr_assert_eq(transcript_count(late, "gone Town 129"), 1, "it is part of the first sync");
    HEARS_ALL(late, "enter 0, gone Town 0, gone Town 1, gone Town 63, gone Town 64, "
                    "gone Town 129, synced");
    expect_traffic_to_stop();
}

Test(levels, one_that_is_torn_off_is_gone_from_the_level_too)
{
    let_ann_in();
    expect_ok(throng_server_tear_off(rig->server, actors[DOOR]));
    HEARS_ALL(ann, "despawn door torn_off, gone Town 0");
    load(bob, &town);
    HEARS(bob, "gone Town 0");
}

Test(levels, each_space_has_its_own_copy)
{
    throng_actor others[PLACEMENTS];
    EXPECT_REFUSAL(throng_server_add_level(rig->server, &town, 0, others), THRONG_CONFLICT, "Town");
    expect_ok(throng_server_add_level(rig->server, &town, 2, others));
    game_set(rig, others[DOOR], HEALTH, throng_uint(2));
    destroy(others[TOWER]);
    let_ann_in();
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 100);

    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 2);
    HEARS_ALL(ann, "enter 2, despawn door stale, spawn door, gone Town 1, synced");
    cr_assert_eq(game_seen(ann, others[DOOR], HEALTH), 2);
    EXPECT_REFUSAL(
        throng_server_set_trait(rig->server, others[DOOR], THRONG_TRAIT_SPACE, throng_uint(0)),
        THRONG_INVALID, "space");
}

Test(levels, unloading_ends_its_replicas_and_loading_again_brings_all_of_it_back)
{
    let_ann_in();
    destroy(actors[TOWER]);
    HEARS(ann, "gone Town 1");
    unload_town(ann);
    HEARS(ann, "despawn door stale");
    HEARS(SIMULATION, "unload 7 Town");
    game_set(rig, actors[DOOR], NAME, throng_string("gate"));
    HEARS(ann, "");
    cr_assert_eq(wiretap_count(ann, "gate"), 0);
    load(ann, &town);
    HEARS_ALL(ann, "spawn gate, gone Town 1");
}

Test(levels, an_open_that_crosses_the_unload_does_no_harm)
{
    ann->down.delay_ms = 300;
    load(ann, &town);
    game_frames(rig, 5);
    unload_town(ann);
    expect_traffic_to_stop();
    cr_assert_eq(throng_client_state(ann->client), THRONG_CLIENT_CONNECTED);
    cr_assert_eq(throng_client_replica_count(ann->client), 0);
}

Test(levels, removing_one_destroys_its_actors_and_it_can_be_added_afresh)
{
    destroy(actors[TOWER]);
    game_set(rig, actors[DOOR], HEALTH, throng_uint(1));
    load(ann, &town);
    HEARS_ALL(ann, "spawn door, gone Town 1");
    expect_ok(throng_server_remove_level(rig->server, "Town", 0));
    HEARS(ann, "despawn door destroyed");
    cr_assert_eq(world_status(rig->world).actors, 0);
    EXPECT_REFUSAL(throng_server_remove_level(rig->server, "Town", 0), THRONG_NOT_FOUND, "Town");

    expect_ok(throng_server_add_level(rig->server, &town, 0, actors));
    HEARS(ann, "spawn door");
    cr_assert_eq(game_seen(ann, actors[DOOR], HEALTH), 100);
}
