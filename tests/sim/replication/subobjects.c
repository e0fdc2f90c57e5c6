/* Subobjects: a class and a NetGUID of their own, and all else their actor's. */
#include "tests/sim/rig/story.h"

static throng_actor tank, turret;

#define COME "spawn tank, spawn turret"
#define GO(reason) "despawn turret " reason ", despawn tank " reason

/* The turret's own class and place would keep it from everybody. */
static void start(void)
{
    story_start();
    tank = spawn_named(plain, "tank");
    turret = spawn_within(tank,
                          story_class((struct throng_class_spec){"/Test/Turret", .cull_distance = 1,
                                                                 .relevant_timeout_s = 60}),
                          "turret");
    game_move(rig, turret, FAR, FAR);
    HEARS(ann, COME);
    HEARS(bob, COME);
}

TestSuite(subobjects, .init = start, .fini = story_stop);

Test(subobjects, have_their_own_class_netguid_values_and_calls)
{
    const struct throng_replica *replica = game_replica(ann, turret);
    cr_assert_eq(throng_replica_outer(replica), game_replica(ann, tank));
    cr_assert_null(throng_replica_outer(game_replica(ann, tank)));
    cr_assert_str_eq(throng_class_describe(throng_replica_class(replica))->path, "/Test/Turret");
    cr_assert_eq(throng_replica_guid(replica) % 2, 0);
    game_set(rig, turret, HEALTH, throng_uint(5));
    call_down(turret, ALL_RELIABLE, 1);
    HEARS(ann, "update turret health, call turret announce");
}

Test(subobjects, follow_their_actors_hiding_groups_and_space)
{
    hide_from(tank, ann, true);
    game_set(rig, turret, NAME, throng_string("turret, loaded"));
    HEARS(ann, GO("irrelevant"));
    cr_assert_eq(wiretap_count(ann, "loaded"), 0);
    game_set(rig, turret, NAME, throng_string("turret"));
    hide_from(tank, ann, false);
    HEARS(ann, COME);

    give_trait(tank, THRONG_TRAIT_GROUPS, 4);
    HEARS(ann, GO("irrelevant"));
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 4);
    HEARS(ann, COME);

    give_trait(tank, THRONG_TRAIT_SPACE, 3);
    HEARS(ann, GO("irrelevant"));
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 3);
    HEARS(ann, "enter 3, " COME ", synced");
}

Test(subobjects, follow_their_actor_by_distance_and_linger_as_long_as_it_does)
{
    game_view(ann, -151, 0);
    game_frames(rig, 4 * SECOND);
    game_set(rig, turret, HEALTH, throng_uint(1));
    rig_frame(rig);
    HAS_HEARD(ann, "update turret health");
    game_frames(rig, SECOND + SECOND / 2);
    HAS_HEARD(ann, GO("irrelevant"));
    game_move(rig, tank, -2, 0);
    HEARS(ann, COME);
}

Test(subobjects, have_their_actors_owner_and_proxy)
{
    game_set(rig, turret, SECRET, throng_uint(9));
    give_trait(tank, THRONG_TRAIT_AUTONOMOUS, true);
    for (int turn = 0; turn < 2; turn++) {
        struct player *owner = turn ? bob : ann, *other = turn ? ann : bob;
        give_to(tank, owner);
        rig_frame(rig);
        cr_assert_eq(game_seen(owner, turret, SECRET), 9);
        cr_assert_eq(value_seen(other, turret, SECRET).kind, THRONG_KIND_NONE);
        cr_assert_eq(throng_replica_proxy(game_replica(owner, turret)), THRONG_PROXY_AUTONOMOUS);
        cr_assert_eq(throng_replica_proxy(game_replica(other, turret)), THRONG_PROXY_SIMULATED);

        call_down(turret, OWNER_RELIABLE, 1);
        call_up(owner, turret, SERVER_RELIABLE, 2);
        call_up(other, turret, SERVER_RELIABLE, 3);
        game_frames(rig, 5);
        cr_assert_eq(transcript_count(owner, "call turret tell"), 1);
        cr_assert_eq(world_status(rig->world).calls_not_owned, turn + 1U);
    }
}

Test(subobjects, of_a_class_that_is_only_for_its_owner_go_to_the_actors_owner_alone)
{
    throng_actor radar = spawn_within(tank, personal, "radar");
    give_to(tank, ann);
    rig_frame(rig);
    EXPECT_HOLDERS(radar, ANN);
    cr_assert_eq(wiretap_count(bob, "radar"), 0);
    give_to(tank, bob);
    rig_frame(rig);
    EXPECT_HOLDERS(radar, BOB);
    EXPECT_HOLDERS(turret, BOTH);
}

Test(subobjects, come_and_go_alone_but_end_with_their_actor)
{
    game_frames(rig, REST_FRAMES);
    throng_actor flag = spawn_within(tank, plain, "flag");
    rig_frame(rig);
    HAS_HEARD(ann, "spawn flag");
    destroy(flag);
    HEARS(ann, "despawn flag destroyed");
    destroy(tank);
    HEARS(ann, GO("destroyed"));
    cr_assert_eq(throng_server_destroy_actor(rig->server, turret), THRONG_NOT_FOUND);
    cr_assert_eq(world_status(rig->world).actors, 0);
}

Test(subobjects, cannot_be_given_what_is_their_actors)
{
    struct throng_server *server = rig->server;
    EXPECT_REFUSAL(throng_server_set_owner(server, turret, ann->id), THRONG_INVALID, "subobject");
    EXPECT_REFUSAL(throng_server_hide(server, turret, ann->id, true), THRONG_INVALID, "subobject");
    EXPECT_REFUSAL(throng_server_view_actor(server, ann->id, turret), THRONG_INVALID, "subobject");
    EXPECT_REFUSAL(throng_server_set_trait(server, turret, THRONG_TRAIT_SPACE, throng_uint(1)),
                   THRONG_INVALID, "subobject");
    EXPECT_REFUSAL(throng_server_spawn_subobject(server, plain, turret), 0, "subobject");
    HEARS(ann, "");
}

Test(subobjects, that_are_spawned_called_and_destroyed_in_one_frame_have_their_last_words)
{
    throng_actor horn = spawn_within(tank, plain, "horn");
    call_down(horn, ALL_RELIABLE, 1);
    destroy(horn);
    hide_from(tank, bob, true);
    frame_without(&ann->down);
    HEARS(ann, "spawn horn, call horn announce, despawn horn destroyed");
    HEARS(bob, GO("irrelevant"));
}

Test(subobjects, of_an_actor_that_is_torn_off_in_the_frame_of_its_spawn_are_shown_with_it)
{
    throng_actor wreck = spawn_named(plain, "wreck");
    spawn_within(wreck, plain, "wheel");
    expect_ok(throng_server_tear_off(rig->server, wreck));
    HEARS(ann, "spawn wreck, spawn wheel, despawn wheel torn_off, despawn wreck torn_off");
}

/* Only one of the two fits Ann's budget at a time, and the child is the more urgent. */
Test(scenarios_of_subobjects, absent_target, .init = story_start, .fini = story_stop)
{
    give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, 2000);
    throng_actor scout = spawn_named(plain, "scout");
    HEARS(ann, "spawn scout");
    tank = spawn_named(plain, "tank");
    turret = spawn_within(tank, story_class((struct throng_class_spec){.priority = 9}), "turret");
    pad(tank);
    pad(turret);
    game_set(rig, scout, TARGET, throng_reference(turret));
    AWAIT(wiretap_count(ann, "turret"));
    cr_assert_eq(wiretap_count(ann, "tank"), 0);
    cr_assert_eq(throng_client_replica_count(ann->client), 1);
    AWAIT(game_replica(ann, tank));
    cr_assert_eq(throng_replica_outer(game_replica(ann, turret)), game_replica(ann, tank));
    HEARS_ALL(ann, "update scout target, " COME ", resolve scout target turret");

    hide_from(tank, ann, true);
    HEARS(ann, GO("irrelevant") ", resolve scout target none");
    hide_from(tank, ann, false);
    call_down(turret, ALL_RELIABLE, 1);
    HEARS_ALL(ann, COME ", call turret announce, resolve scout target turret");
    destroy(tank);
    HEARS(ann, GO("destroyed") ", resolve scout target none");
    expect_traffic_to_stop();
}

Test(subobjects, bring_their_actor_with_an_owner_call_to_a_client_that_is_not_ready)
{
    struct player *cat = story_dial(9, (struct throng_client_options){.manual_ready = true});
    game_frames(rig, SECOND);
    throng_actor controller = spawn_named(plain, "controller");
    give_to(controller, cat);
    call_down(spawn_within(controller, plain, "loader"), OWNER_RELIABLE, 1);
    game_frames(rig, SECOND);
    cr_assert(strstr(transcript_of(cat), "call"), "heard \"%s\"", transcript_of(cat));
}
