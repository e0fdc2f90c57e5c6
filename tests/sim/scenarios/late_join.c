/* Faults that other replication systems shipped: a latecomer with a different world. */
#include "tests/sim/rig/story.h"

enum {
    SKIN = GAME_PROPERTIES,
    BORN,
    PHOTO,
    FRIENDS,
};

static const struct throng_property_spec small = {.type = THRONG_TYPE_UINT8};
static const struct throng_property_spec reference = {.type = THRONG_TYPE_ACTOR};
static const struct throng_property_spec extras[] = {
    {"skin", .type = THRONG_TYPE_ASSET},
    {"born", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_INITIAL_ONLY},
    {"photo", THRONG_TYPE_BYTES, .max_bytes = 20000},
    {"friends", THRONG_TYPE_COLLECTION, .element = &reference, .key = &small, .max_count = 8},
};
static const struct throng_placement placements[] = {{"gate", .class_path = PAWN},
                                                     {"crate", .class_path = PAWN}};
static const struct throng_level_spec yard = {"Yard", placements, COUNT_OF(placements)};

static bool are_equal(struct throng_value a, struct throng_value b)
{
    if (a.kind != b.kind)
        return false;
    if (a.kind == THRONG_KIND_STRING || a.kind == THRONG_KIND_BYTES)
        return a.as.span.size == b.as.span.size &&
               memcmp(a.as.span.data, b.as.span.data, a.as.span.size) == 0;
    return a.as.natural == b.as.natural && a.as.vector[1] == b.as.vector[1] &&
           a.as.vector[2] == b.as.vector[2];
}

static bool has_same_property(const struct player *player, const struct throng_replica *own,
                              const struct throng_replica *anns, int property)
{
    struct throng_item item, same;
    for (uint32_t cursor = 0; throng_replica_next_item(anns, property, &cursor, &item);)
        if (!throng_replica_find_item(own, property, item.key, &same) ||
            !are_equal(item.value, same.value))
            return false;
    struct throng_value value = throng_replica_get(own, property);
    return are_equal(value, throng_replica_get(anns, property)) &&
           throng_replica_item_count(own, property) == throng_replica_item_count(anns, property) &&
           !throng_replica_follow(own, property) == !throng_replica_follow(anns, property) &&
           (value.kind != THRONG_KIND_ASSET ||
            throng_client_asset_path(player->client, value.as.asset));
}

static void expect_anns_world(const struct player *player)
{
    cr_assert_eq(throng_client_replica_count(player->client),
                 throng_client_replica_count(ann->client), "client %lu", player->id);
    for (const struct throng_replica *anns = NULL;
         (anns = throng_client_next(ann->client, anns));) {
        const struct throng_replica *own =
            throng_client_find(player->client, throng_replica_guid(anns));
        cr_assert_not_null(own, "client %lu", player->id);
        cr_assert_eq(!throng_replica_outer(own), !throng_replica_outer(anns));
        for (int property = 0; property <= FRIENDS; property++)
            if (!has_same_property(player, own, anns, property))
                cr_assert_fail("client %lu differs in property %d of actor %lu", player->id,
                               property, throng_replica_guid(own));
    }
    cr_assert_eq(transcript_count(player, "gone Yard 1"), 1, "client %lu", player->id);
}

static struct player *dial_in_the_yard(struct throng_client_options options)
{
    struct player *player = story_dial(100 + rig->player_count, options);
    cr_assert_eq(throng_client_load_level(player->client, &yard, NULL), THRONG_OK);
    return player;
}

/* Ends a frame of the script, with one more client dialling. Every third has a bad link. */
static void next(void)
{
    struct player *player = dial_in_the_yard((struct throng_client_options){0});
    if (player->id % 3 == 0)
        player->up = player->down = (struct path){.loss = 0.2, .delay_ms = 30, .jitter_ms = 30};
    rig_frame(rig);
}

static void play_the_script(void)
{
    const struct throng_class *hero_class = story_class(
        (struct throng_class_spec){.properties = extras, .property_count = COUNT_OF(extras)});
    throng_actor placed[2], hero = spawn_named(hero_class, "hero");
    game_set(rig, hero, BORN, throng_uint(1));
    next();
    expect_ok(throng_server_add_level(rig->server, &yard, 0, placed));
    game_set(rig, hero, PHOTO, blob_of(1, 20000));
    next();
    throng_actor sword = spawn_within(hero, hero_class, "sword"), rat = spawn_named(slow, "rat");
    set_item(hero, FRIENDS, 1, throng_reference(rat));
    set_item(hero, FRIENDS, 2, throng_reference(placed[0]));
    next();
    game_set(rig, hero, BORN, throng_uint(2));
    game_set(rig, sword, SKIN, throng_string("/Skins/Rusty"));
    game_set(rig, placed[0], HEALTH, throng_uint(30));
    next();
    game_set(rig, rat, TARGET, throng_reference(sword));
    game_set(rig, hero, PHOTO, blob_of(2, 9000));
    destroy(placed[1]);
    next();
    throng_actor ghost = spawn_named(global, "ghost"), corpse = spawn_named(plain, "corpse");
    call_down(rat, ALL_RELIABLE, 1);
    next();
    give_trait(ghost, THRONG_TRAIT_GROUPS, 1);
    expect_ok(throng_server_remove_item(rig->server, hero, FRIENDS, throng_uint(1)));
    next();
    expect_ok(throng_server_tear_off(rig->server, corpse));
    game_set(rig, rat, HEALTH, throng_uint(5));
    expect_ok(throng_server_sleep(rig->server, rat));
    next();
    destroy(spawn_within(hero, plain, "spark"));
    game_set(rig, sword, SKIN, throng_string("/Skins/Bright"));
    set_item(hero, FRIENDS, 3, throng_reference(ghost));
    next();
    game_move(rig, hero, 20, -3);
    game_set(rig, placed[0], HEALTH, throng_uint(0));
    next();
    next();
}

static void on_synced_late(void *user)
{
    transcript_add(user, "synced");
    expect_anns_world(user);
}

Test(scenarios_of_joining, late_join, .init = story_start, .fini = story_stop)
{
    cr_assert_eq(throng_client_load_level(ann->client, &yard, NULL), THRONG_OK);
    struct player *tardy = dial_in_the_yard(
        (struct throng_client_options){.callbacks.synced = on_synced_late, .manual_ready = true});
    uint64_t ready_us = rig->now.us + 5 * US_PER_S;
    play_the_script();
    AWAIT(rig->now.us >= ready_us);
    HAS_HEARD(tardy, "enter 0");
    throng_client_ready(tardy->client);

    for (struct player *player = tardy; player < rig->players + rig->player_count; player++) {
        AWAIT(throng_client_is_synced(player->client));
        player->up = player->down = (struct path){0};
    }
    expect_traffic_to_stop();
    cr_assert_eq(throng_client_replica_count(ann->client), 4, "the hero, sword, rat and gate");
    for (struct player *player = tardy; player < rig->players + rig->player_count; player++) {
        expect_anns_world(player);
        cr_assert_eq(transcript_count(player, "synced"), 1, "client %lu", player->id);
    }
}
