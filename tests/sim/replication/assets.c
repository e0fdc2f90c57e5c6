/* An asset's path travels to a client once, and only with a value that the client is sent. */
#include "tests/sim/rig/story.h"

enum {
    SKIN = GAME_PROPERTIES,
    QUEST, /* owner only */
    NOTE,  /* never */
    KIT,
    BAG,
    LOOT, /* a bag, owner only */
};

enum {
    PLAY = RPC_COUNT, /* to the owner */
    RING,             /* to all, unreliable */
};

static const struct throng_class *dressed;

static void start(void)
{
    static const struct throng_property_spec asset = {"asset", .type = THRONG_TYPE_ASSET};
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec properties[] = {
        {"skin", .type = THRONG_TYPE_ASSET},
        {"quest", THRONG_TYPE_ASSET, .condition = THRONG_CONDITION_OWNER_ONLY},
        {"note", THRONG_TYPE_ASSET, .condition = THRONG_CONDITION_NEVER},
        {"kit", THRONG_TYPE_ARRAY, .element = &asset, .max_count = 2},
        {"bag", THRONG_TYPE_COLLECTION, .element = &asset, .key = &key, .max_count = 4},
        {"loot", THRONG_TYPE_COLLECTION, THRONG_CONDITION_OWNER_ONLY, .element = &asset,
         .key = &key, .max_count = 4},
    };
    static const struct throng_rpc_spec own_rpcs[] = {
        {"play", THRONG_RPC_OWNER, true, &asset, 1},
        {"ring", THRONG_RPC_MULTICAST, false, &asset, 1},
    };
    story_start();
    dressed = story_class((struct throng_class_spec){
        .properties = properties, COUNT_OF(properties), own_rpcs, COUNT_OF(own_rpcs)});
}

TestSuite(assets, .init = start, .fini = story_stop);

static throng_actor spawn_in(const char *skin)
{
    throng_actor actor = spawn_named(dressed, "hero");
    game_set(rig, actor, SKIN, throng_string(skin));
    return actor;
}

static void call_with(throng_actor actor, int rpc, const char *path)
{
    struct throng_value argument = throng_string(path);
    expect_ok(throng_server_call(rig->server, actor, rpc, &argument, 1));
}

static const char *skin_seen(const struct player *player, throng_actor actor)
{
    const char *path = throng_client_asset_path(player->client, game_seen(player, actor, SKIN));
    return path ? path : "unknown";
}

Test(assets, a_path_travels_once_to_each_client_however_often_it_is_named)
{
    throng_actor first = spawn_in("/Skins/Red");
    spawn_in("/Skins/Red");
    HEARS(ann, "asset /Skins/Red, spawn hero, spawn hero");
    cr_assert_str_eq(skin_seen(ann, first), "/Skins/Red");
    cr_assert_eq(game_seen(ann, first, SKIN) % 2, 1, "a static NetGUID is odd");

    game_set(rig, first, SKIN, throng_string(""));
    HEARS(ann, "update hero skin");
    cr_assert_str_eq(skin_seen(ann, first), "");
    game_set(rig, first, SKIN, throng_string("/Skins/Red"));
    set_item(spawn_in("/Skins/Red"), BAG, 1, throng_string("/Skins/Red"));
    call_with(first, RING, "/Skins/Red");
    HEARS_ALL(ann, "update hero skin, spawn hero, add hero bag 1, call hero ring");

    story_dial(9, (struct throng_client_options){0});
    game_frames(rig, SECOND);
    for (uint32_t i = 0; i < rig->player_count; i++)
        cr_assert_eq(wiretap_count(&rig->players[i], "/Skins/Red"), 1, "to player %u", i);
}

Test(assets, a_path_comes_ahead_of_the_update_the_item_or_the_call_that_names_it)
{
    throng_actor hero = spawn_in("");
    give_to(hero, ann);
    HEARS(ann, "spawn hero");
    game_set(rig, hero, SKIN, throng_string("/Red"));
    HEARS(ann, "asset /Red, update hero skin");
    game_set(rig, hero, KIT, throng_list((struct throng_value[]){throng_string("/Axe")}, 1));
    HEARS(ann, "asset /Axe, update hero kit");
    set_item(hero, BAG, 1, throng_string("/Gem"));
    HEARS(ann, "asset /Gem, add hero bag 1");
    call_with(hero, PLAY, "/Song");
    HEARS(ann, "asset /Song, call hero play");
    call_with(hero, RING, "/Bell");
    HEARS(ann, "asset /Bell, call hero ring");
}

Test(assets, a_path_that_is_lost_comes_again_and_is_heard_of_once)
{
    throng_actor hero = spawn_in("/Red");
    ann->down.loss = bob->up.loss = 1;
    game_frames(rig, SECOND / 2);
    ann->down.loss = bob->up.loss = 0;
    HEARS_ALL(ann, "asset /Red, spawn hero");
    HEARS_ALL(bob, "asset /Red, spawn hero");
    cr_assert_str_eq(skin_seen(ann, hero), "/Red");
    expect_traffic_to_stop();
}

Test(assets, a_path_never_goes_to_a_client_that_is_not_entitled_to_the_value)
{
    throng_actor hero = spawn_in(""), spy = spawn_in("/Private/Mask");
    hide_from(spy, bob, true);
    give_to(hero, ann);
    game_set(rig, hero, QUEST, throng_string("/Private/First"));
    game_set(rig, hero, NOTE, throng_string("/Nobody/Note"));
    game_frames(rig, SECOND);
    game_set(rig, hero, QUEST, throng_string("/Private/Second"));
    game_set(rig, hero, HEALTH, throng_uint(1));
    set_item(hero, LOOT, 1, throng_string("/Private/Gem"));
    call_with(hero, PLAY, "/Private/Song");
    call_down(hero, ALL_RELIABLE, 1);
    call_with(spy, RING, "/Private/Bell");
    game_frames(rig, SECOND);
    cr_assert_eq(wiretap_count(ann, "/Private/"), 6);
    cr_assert_eq(wiretap_count(bob, "/Private/"), 0);

    /* A new owner gets the paths of the current values, and the old one no new path. */
    give_to(hero, bob);
    set_item(hero, LOOT, 2, throng_string("/Private/Crown"));
    game_frames(rig, SECOND);
    cr_assert(wiretap_count(bob, "/Private/Second") && wiretap_count(bob, "/Private/Gem") &&
              wiretap_count(bob, "/Private/Crown"));
    cr_assert_eq(wiretap_count(bob, "/Private/"), 3);
    cr_assert_eq(wiretap_count(ann, "/Private/"), 6);
    cr_assert_eq(wiretap_count(ann, "/Nobody/") + wiretap_count(bob, "/Nobody/"), 0);
}
