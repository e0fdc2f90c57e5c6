/* Composite and bulk values, assets, and classes that extend or are temporary. */
#include <stdio.h>

#include "protocol/feed.h"
#include "tests/unit/feed/gun.h"

enum {
    HELD,  /* a struct of an actor and an asset */
    NOTES, /* bulk bytes */
    GRID,  /* a bulk array of fixed length */
    BAG,   /* such structs, by asset */
};

static const struct throng_property_spec fields[] = {
    {.name = "by", .type = THRONG_TYPE_ACTOR},
    {.name = "mesh", .type = THRONG_TYPE_ASSET},
};
static const struct throng_property_spec cell = {.type = THRONG_TYPE_INT32, .min = 5, .max = 1e9};
static const struct throng_property_spec properties[] = {
    [HELD] = {"held", THRONG_TYPE_STRUCT, .fields = fields, .field_count = 2},
    [NOTES] = {"notes", THRONG_TYPE_BYTES, .max_bytes = MAX_VALUE_BYTES},
    [GRID] = {"grid", THRONG_TYPE_ARRAY, .element = &cell, .count = 1000},
    [BAG] = {"bag", THRONG_TYPE_COLLECTION, .key = &fields[1], .element = &properties[HELD],
             .max_count = 1},
};
static const struct throng_rpc_spec hand = {"hand", THRONG_RPC_MULTICAST, true, properties, 1};
static const struct throng_class_spec chest_spec = {"/Chest", .properties = properties,
                                                    .property_count = COUNT_OF(properties),
                                                    .rpcs = &hand, .rpc_count = 1};

static const struct throng_class *chest_class;
static throng_actor chest;

static void start(void)
{
    gun_start();
    chest_class = throng_server_add_class(server, &chest_spec);
    cr_assert(chest_class, "%s", throng_server_error(server));
    chest = throng_server_spawn(server, chest_class, 7);
    commit(game);
}

TestSuite(values, .init = start, .fini = rig_stop);

/* It lasts until the next call. */
static struct throng_value pair(throng_actor by, const char *mesh)
{
    static struct throng_value parts[2];
    parts[0] = throng_reference(by);
    parts[1] = throng_string(mesh);
    return throng_list(parts, 2);
}

static bool world_has_asset(const char *path)
{
    return world_asset_path(world, throng_asset_guid(path));
}

Test(values, a_handle_and_a_path_within_a_struct_reach_the_world_as_netguids)
{
    throng_actor gun = gun_spawn();
    assert_ok(throng_server_set(server, chest, HELD, pair(gun, "/Oak")));
    commit(game);
    struct throng_value held = rig_value(throng_server_guid(server, chest), HELD);
    cr_assert_eq(throng_list_at(&held, 0).as.actor, throng_server_guid(server, gun));
    uint64_t mesh = throng_list_at(&held, 1).as.asset;
    cr_assert_str_eq(world_asset_path(world, mesh), "/Oak");
    cr_assert_str_eq(throng_server_asset_path(server, mesh), "/Oak");

    assert_ok(throng_server_set(server, chest, HELD, throng_server_get(server, chest, HELD)));
    cr_assert_eq(commit(game), 0);
    assert_ok(throng_server_set(server, chest, HELD, pair(0, "/Oak")));
    cr_assert_eq(waiting_bytes(game), 0, "the asset was announced twice");
}

Test(values, keys_items_arguments_and_placements_announce_their_assets)
{
    assert_ok(throng_server_set_item(server, chest, BAG, throng_string("/Key"), pair(0, "/Item")));
    struct throng_value argument = pair(0, "/Argument");
    assert_ok(throng_server_call(server, chest, 0, &argument, 1));
    struct throng_named_value value = {"held", pair(0, "/Placed")};
    struct throng_level_spec level = {"/Vault",
                                      &(struct throng_placement){"a", "/Chest", &value, 1}, 1};
    assert_ok(throng_server_add_level(server, &level, 0, NULL));
    commit(game);
    cr_assert(world_has_asset("/Key") && world_has_asset("/Item"));
    cr_assert(world_has_asset("/Argument") && world_has_asset("/Placed"));
}

Test(values, a_refused_one_announces_no_asset)
{
    throng_actor gone = gun_spawn();
    assert_ok(throng_server_destroy_actor(server, gone));
    struct throng_value bad = pair(gone, "/A");
    assert_refused(throng_server_set(server, chest, HELD, bad), THRONG_NOT_FOUND, "living actor");
    assert_refused(throng_server_call(server, chest, 0, &bad, 1), THRONG_NOT_FOUND, "held: 0x");
    assert_refused(throng_server_set_item(server, chest, BAG, throng_string("/B"), bad),
                   THRONG_NOT_FOUND, "living actor");

    struct throng_value unknown = {THRONG_KIND_ASSET, .as.asset = throng_asset_guid("/B")};
    assert_refused(throng_server_set_item(server, chest, BAG, unknown, pair(0, "")),
                   THRONG_NOT_FOUND, "give its path");
    assert_ok(throng_server_set(server, chest, HELD, pair(0, "/C")));
    commit(game);
    cr_assert(!world_has_asset("/A") && !world_has_asset("/B") && world_has_asset("/C"));
}

Test(values, assets_end_at_the_limit_and_the_feed_goes_on)
{
    char path[16];
    for (int i = 1; i < MAX_ASSETS; i++) {
        snprintf(path, sizeof path, "/%d", i);
        throng_server_set(server, chest, HELD, pair(0, path));
    }
    assert_refused(throng_server_set_item(server, chest, BAG, throng_string("/A"), pair(0, "/B")),
                   THRONG_LIMIT, "at most 65536 assets");
    assert_ok(throng_server_set_item(server, chest, BAG, throng_string("/B"), pair(0, "/B")));
    commit(game);
    cr_assert(world_has_asset("/B") && !world_has_asset("/A"));
}

Test(values, an_actor_deep_in_a_call_is_sent_though_it_came_and_went)
{
    throng_actor gun = gun_spawn();
    struct throng_value argument = pair(gun, "");
    assert_ok(throng_server_call(server, chest, 0, &argument, 1));
    assert_ok(throng_server_destroy_actor(server, gun));
    assert_commits("spawn 1; call 0 #16; destroy 1;");
}

Test(values, a_bulk_one_starts_as_its_default_and_only_its_last_is_sent)
{
    struct throng_value grid = throng_server_get(server, chest, GRID);
    cr_assert(grid.as.list.count == 1000 && throng_list_at(&grid, 999).as.integer == 5);
    assert_ok(throng_server_set(server, chest, GRID, grid));
    cr_assert_eq(commit(game), 0);

    static uint8_t notes[MAX_VALUE_BYTES];
    stall();
    for (notes[0] = 1; notes[0] <= 100; notes[0]++) {
        assert_ok(throng_server_set(server, chest, NOTES, throng_bytes(notes, sizeof notes)));
        assert_ok(throng_server_commit(server));
    }
    assert_ok(throng_server_set(server, chest, NOTES, throng_bytes(notes, 1)));
    carry_up(game);
    cr_assert_eq(carry_up(game), FEED_HEADER_BYTES + 17 + 4 + sizeof notes);
    struct throng_value stored = rig_value(throng_server_guid(server, chest), NOTES);
    cr_assert(stored.as.span.size == sizeof notes && stored.as.span.data[0] == 100);
}

Test(values, bulk_counts_towards_the_limit_of_a_commit_until_its_actor_ends)
{
    static const uint8_t page[MAX_VALUE_BYTES];
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT16};
    struct throng_property_spec pages = {"pages", THRONG_TYPE_COLLECTION, .key = &key,
                                         .element = &properties[NOTES], .max_count = 4096};
    struct throng_class_spec spec = {"/Book", .properties = &pages, .property_count = 1};
    throng_actor book = throng_server_spawn(server, throng_server_add_class(server, &spec), 7);
    commit(game);
    for (unsigned i = 0; i < pages.max_count; i++)
        throng_server_set_item(server, book, 0, throng_uint(i), throng_bytes(page, sizeof page));
    assert_refused(throng_server_commit(server), THRONG_LIMIT, "a commit has at most");
    assert_ok(throng_server_destroy_actor(server, book));
    assert_commits("destroy 1;");
}

Test(values, a_class_extends_one_that_the_appliance_or_the_game_gave)
{
    struct throng_class_spec spec = {"/Box", .extends = "/Barrel", .properties = properties,
                                     .property_count = 1};
    assert_refused(throng_server_add_class(server, &spec), NULL, "it extends /Barrel");
    spec.extends = "/Crate";
    throng_actor box = throng_server_spawn(server, throng_server_add_class(server, &spec), 7);
    assert_ok(throng_server_set(server, box, HEALTH, throng_int(9)));
    assert_ok(throng_server_set(server, box, TARGET + 1, pair(0, "/Oak")));
    commit(game);
    cr_assert_eq(health_in_world(game, box), 9);
    cr_assert(throng_class_is(world_find_class(world, "/Box"), "/Crate"));
}

Test(values, a_temporary_actor_keeps_those_of_its_own_commit_in_a_merge)
{
    struct throng_class_spec spec = {"/Spark", .extends = "/Crate", .temporary = true};
    const struct throng_class *cls = throng_server_add_class(server, &spec);
    stall();
    throng_actor spark = throng_server_spawn(server, cls, 7);
    for (int health = 1; health <= 2; health++) {
        assert_ok(throng_server_set(server, spark, HEALTH, throng_int(health)));
        assert_ok(throng_server_commit(server));
    }
    settle(game);
    cr_assert_eq(health_in_world(game, spark), 1);
}
