/* Classes that extend another, and classes that a client has yet to load. */
#include "tests/sim/rig/story.h"

TestSuite(inheritance, .init = story_start, .fini = story_stop);

enum {
    AMMO = GAME_PROPERTIES,
    SCOPE,
};

static const struct throng_class *add_sniper(struct throng_class_spec sniper)
{
    static const struct throng_property_spec ammo = {"ammo", .type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec scope = {"scope", .type = THRONG_TYPE_UINT8};
    static const struct throng_rpc_spec salute = {"salute", THRONG_RPC_MULTICAST, .reliable = true};
    story_class((struct throng_class_spec){"/Test/Soldier", .update_hz = 5, .cull_distance = 60,
                                           .properties = &ammo, 1, &salute, 1});
    sniper.extends = "/Test/Soldier";
    sniper.properties = &scope;
    sniper.property_count = 1;
    return story_class(sniper);
}

Test(inheritance, a_class_has_its_ancestors_properties_and_rpcs_first_and_knows_their_paths)
{
    throng_actor actor = spawn_named(add_sniper((struct throng_class_spec){0}), "sniper");
    HEARS(ann, "spawn sniper");
    game_set(rig, actor, SCOPE, throng_uint(4));
    game_set(rig, actor, AMMO, throng_uint(5));
    game_set(rig, actor, HEALTH, throng_uint(6));
    game_set(rig, actor, SECRET, throng_uint(7));
    call_down(actor, ALL_RELIABLE, 1);
    expect_ok(throng_server_call(rig->server, actor, RPC_COUNT, NULL, 0));
    HEARS(ann, "update sniper health ammo scope, call sniper announce, call sniper salute");

    /* Ann has had no actor of either ancestor. */
    const struct throng_class *seen = throng_replica_class(game_replica(ann, actor));
    cr_assert(throng_class_is(seen, "/Test/Soldier") && throng_class_is(seen, PAWN));
    cr_assert_not(throng_class_is(seen, throng_class_describe(slow)->path));
    cr_assert_not(throng_class_is(plain, "/Test/Soldier"));
}

Test(inheritance, a_setting_left_zero_is_inherited_and_any_other_overrides)
{
    throng_actor heir = game_spawn(rig, add_sniper((struct throng_class_spec){0}), 61, 0);
    throng_actor rebel =
        game_spawn(rig, add_sniper((struct throng_class_spec){.cull_distance = 300}), 299, 0);
    game_view(bob, 2, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(heir, BOB);
    EXPECT_HOLDERS(rebel, BOTH);
    for (uint64_t frame = 1; frame <= 2 * SECOND; frame++) {
        game_set(rig, rebel, HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    cr_assert_eq(player_count_events(ann, UPDATED), 2 * 5);
}

Test(inheritance, a_flag_is_inherited)
{
    const char *always = throng_class_describe(global)->path;
    throng_actor actor =
        game_spawn(rig, story_class((struct throng_class_spec){.extends = always}), FAR, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(actor, BOTH);
}

Test(inheritance, an_unknown_parent_or_a_name_that_it_has_is_refused)
{
    const struct throng_property_spec health = {"health", .type = THRONG_TYPE_UINT8};
    struct throng_class_spec spec = {"/Test/Orphan", .extends = "/Test/Nobody"};
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &spec), NULL, "/Test/Nobody");
    spec = (struct throng_class_spec){"/Test/Twice", .properties = &health, 1, .extends = PAWN};
    EXPECT_REFUSAL(throng_server_add_class(rig->server, &spec), NULL, "health");
}

/* Deferred ------------------------------------------------------------------------------------ */

static struct player *cat;
static const struct throng_class *dragon, *needed;

static bool defer_dragons(void *user, const struct throng_class *cls)
{
    if (!throng_class_is(cls, "/Test/Dragon"))
        return true;
    transcript_add(user, "need %s", throng_class_describe(cls)->path);
    needed = cls;
    return false;
}

static void start_deferring(void)
{
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec hoard = {"hoard", THRONG_TYPE_COLLECTION, .key = &key,
                                                      .max_count = 4};
    story_start();
    dragon = story_class((struct throng_class_spec){"/Test/Dragon", .properties = &hoard, 1});
    cat = story_join(9, (struct throng_client_callbacks){.class_needed = defer_dragons});
}

TestSuite(deferred_class, .init = start_deferring, .fini = story_stop);

Test(deferred_class, an_actor_waits_unseen_and_then_spawns_as_it_is_by_then)
{
    throng_actor smaug = spawn_named(dragon, "smaug");
    HEARS(cat, "need /Test/Dragon");
    game_set(rig, smaug, HEALTH, throng_uint(5));
    set_item(smaug, GAME_PROPERTIES, 3, throng_value_of_kind(THRONG_KIND_NONE));
    game_set(rig, spawn_named(plain, "knight"), TARGET, throng_reference(smaug));
    spawn_within(smaug, plain, "tail");
    HEARS(cat, "spawn knight");
    cr_assert_eq(throng_client_replica_count(cat->client), 1);
    expect_traffic_to_stop();

    throng_client_class_loaded(cat->client, needed);
    HEARS_ALL(cat, "spawn smaug, spawn tail, add smaug hoard 3, resolve knight target smaug");
    cr_assert_eq(game_seen(cat, smaug, HEALTH), 5);
    spawn_named(dragon, "puff");
    HEARS(cat, "spawn puff");
}

Test(deferred_class, reliable_calls_wait_with_their_actor_and_others_are_dropped)
{
    throng_actor smaug = spawn_named(dragon, "smaug");
    give_to(smaug, cat);
    HEARS(cat, "need /Test/Dragon");
    call_down(smaug, ALL_RELIABLE, 1);
    call_down(smaug, ALL_UNRELIABLE, 2);
    call_down(smaug, OWNER_RELIABLE, 3);
    HEARS(cat, "");
    throng_client_class_loaded(cat->client, needed);
    HEARS(cat, "spawn smaug, call smaug announce, call smaug tell");
}

Test(deferred_class, an_actor_that_ends_meanwhile_is_shown_only_for_its_calls)
{
    throng_actor loud = spawn_named(dragon, "loud"), quiet = spawn_named(dragon, "quiet");
    HEARS(cat, "need /Test/Dragon");
    call_down(loud, ALL_RELIABLE, 1);
    destroy(loud);
    destroy(quiet);
    HEARS(cat, "");
    throng_client_class_loaded(cat->client, needed);
    HEARS(cat, "spawn loud, call loud announce, despawn loud destroyed");
}
