/* What the clients of an edge get when it has missed frames, or its origin has restarted. */
#include "tests/sim/cluster/fleet.h"
#include "tests/sim/rig/story.h"

enum {
    BIRTH = GAME_PROPERTIES,
    SKIN,
    BAG,
};

static struct fleet *fleet;
static struct node *origin, *edge;
static const struct throng_class *chest;

static struct player *join(uint64_t client_id)
{
    struct throng_client_options options = {0};
    transcript_listen(&options.callbacks);
    struct player *player = rig_dial_with(edge->rig, client_id, options);
    game_view(player, 0, 0);
    HEARS(player, "enter 0, synced");
    return player;
}

static void start(void)
{
    static const struct throng_property_spec byte = {"byte", .type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec more[] = {
        {"birth", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_INITIAL_ONLY},
        {"skin", .type = THRONG_TYPE_ASSET},
        {"bag", THRONG_TYPE_COLLECTION, .key = &byte, .element = &byte, .max_count = 8},
    };
    story_start_alone(rig_defaults());
    chest = story_class((struct throng_class_spec){"/Test/Chest", .properties = more, 3});
    fleet = fleet_around(rig, 1);
    origin = &fleet->nodes[0];
    edge = &fleet->nodes[1];
    wiretap_start(edge->rig);
    ann = join(7);
    bob = join(8);
}

static void stop(void)
{
    fleet_destroy(fleet);
    wiretap_stop();
    transcript_free_all();
}

TestSuite(cluster_gaps, .init = start, .fini = stop);

static void all_have_heard(void)
{
    game_frames(rig, SECOND);
    transcript_forget(ann);
    transcript_forget(bob);
    wiretap_forget(ann);
}

static void begin_gap(void)
{
    all_have_heard();
    edge->port->is_deaf = true;
}

static void end_gap(void)
{
    uint64_t portraits = cluster_status(edge->cluster).portraits;
    rig_frame(rig);
    HAS_HEARD(ann, "");
    edge->port->is_deaf = false;
    AWAIT(cluster_status(edge->cluster).portraits > portraits);
    cr_assert_eq(edge->reports[NEWS_TROUBLE], 0, "%s", edge->news);
}

static void expect_cut_off(const char *words)
{
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_CUT_OFF);
    cr_assert_eq(cluster_status(edge->cluster).clients_cut_off, 2);
    cr_assert(strstr(edge->news, words), "%s", edge->news);
}

Test(cluster_gaps, clients_get_only_what_has_changed)
{
    spawn_named(plain, "still");
    spawn_named(game_class(rig, (struct throng_class_spec){.temporary = true}), "shot");
    throng_actor box = spawn_named(chest, "box"), doomed = spawn_named(plain, "doomed");
    throng_actor spy = spawn_named(plain, "spy"), sleeper = spawn_named(slow, "sleeper");
    for (uint64_t key = 0; key < 3; key++)
        set_item(box, BAG, key, throng_uint(1));
    hide_from(spy, ann, true);
    expect_ok(throng_server_sleep(rig->server, sleeper));
    begin_gap();

    throng_actor late = spawn_named(chest, "late"), mayfly = spawn_named(plain, "mayfly");
    game_set(rig, late, BIRTH, throng_uint(1));
    rig_frame(rig);
    game_set(rig, late, BIRTH, throng_uint(2));
    game_set(rig, box, BIRTH, throng_uint(2));
    game_set(rig, box, SKIN, throng_string("/Oak"));
    set_item(box, BAG, 1, throng_uint(2));
    expect_ok(throng_server_remove_item(rig->server, box, BAG, throng_uint(2)));
    hide_from(spy, ann, false);
    destroy(doomed);
    destroy(mayfly);
    end_gap();
    HEARS_ALL(ann, "spawn late, spawn spy, despawn doomed destroyed, asset /Oak, update box skin, "
                   "change box bag 1, remove box bag 2");
    cr_assert_eq(game_seen(ann, late, BIRTH), 1);
    cr_assert_eq(wiretap_count(ann, "still") + wiretap_count(ann, "sleeper"), 0);
}

Test(cluster_gaps, a_call_reaches_the_owner_of_its_time_and_nothing_later_does)
{
    throng_actor badge = spawn_named(personal, "badge");
    give_to(badge, ann);
    begin_gap();
    game_set(rig, badge, SECRET, throng_uint(1));
    rig_frame(rig);
    call_down(badge, OWNER_RELIABLE, 1);
    call_down(badge, OWNER_UNRELIABLE, 2);
    rig_frame(rig);
    give_to(badge, bob);
    game_set(rig, badge, NAME, throng_string("badge of Bob"));
    rig_frame(rig);
    call_down(badge, OWNER_RELIABLE, 3);
    end_gap();
    HEARS(ann, "update badge secret, call badge tell, despawn badge irrelevant");
    HEARS(bob, "spawn badge, call badge tell");
    cr_assert_eq(wiretap_count(ann, "Bob"), 0);
}

/* In the frame after the calls, Ann loses each actor and Bob gains it. */
Test(cluster_gaps, a_multicast_reaches_those_who_were_entitled_at_its_time)
{
    throng_actor spy = spawn_named(plain, "spy"), flag = spawn_named(plain, "flag");
    throng_actor lid = spawn_within(spy, plain, "lid");
    hide_from(spy, bob, true);
    give_trait(flag, THRONG_TRAIT_GROUPS, 1);
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 1);
    begin_gap();
    call_down(spy, ALL_RELIABLE, 1);
    call_down(lid, ALL_RELIABLE, 2);
    call_down(flag, ALL_RELIABLE, 3);
    rig_frame(rig);
    hide_from(spy, ann, true);
    hide_from(spy, bob, false);
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 0);
    give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, 1);
    game_set(rig, flag, NAME, throng_string("flag of Bob"));
    end_gap();
    HEARS_ALL(ann, "call spy announce, call lid announce, call flag announce, "
                   "despawn lid irrelevant, despawn spy irrelevant, despawn flag irrelevant");
    HEARS_ALL(bob, "spawn spy, spawn lid, spawn flag");
    cr_assert_eq(wiretap_count(ann, "Bob"), 0);
}

Test(cluster_gaps, a_client_gets_the_calls_of_a_space_that_it_was_in_only_meanwhile)
{
    throng_actor home = spawn_named(plain, "home"), cave = spawn_named(plain, "cave");
    give_trait(cave, THRONG_TRAIT_SPACE, 4);
    give_to(cave, ann);
    begin_gap();
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 4);
    call_down(home, ALL_RELIABLE, 1);
    call_down(cave, ALL_RELIABLE, 2);
    call_down(cave, OWNER_RELIABLE, 3);
    rig_frame(rig);
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 0);
    end_gap();
    HEARS(ann, "spawn cave, call cave announce, call cave tell, despawn cave irrelevant");
    HEARS(bob, "call home announce");
}

Test(cluster_gaps, a_hidden_actor_calls_whoever_looked_from_it_at_the_time)
{
    throng_actor drone = spawn_named(plain, "drone");
    give_trait(drone, THRONG_TRAIT_HIDDEN, true);
    view_from(bob, 0, drone);
    begin_gap();
    view_from(ann, 0, drone);
    game_view(bob, 0, 0);
    call_down(drone, ALL_RELIABLE, 1);
    rig_frame(rig);
    game_view(ann, 0, 0);
    end_gap();
    HEARS(ann, "spawn drone, call drone announce, despawn drone irrelevant");
    HEARS(bob, "despawn drone irrelevant");
}

Test(cluster_gaps, actors_that_have_ended_since_have_their_last_words)
{
    throng_actor corpse = spawn_named(plain, "corpse"), arm = spawn_within(corpse, plain, "arm");
    throng_actor bomb = spawn_named(plain, "bomb");
    begin_gap();
    game_set(rig, arm, HEALTH, throng_uint(1));
    throng_actor spark = spawn_named(plain, "spark");
    rig_frame(rig);
    call_down(bomb, ALL_RELIABLE, 1);
    call_down(spark, ALL_RELIABLE, 2);
    rig_frame(rig);
    destroy(bomb);
    destroy(spark);
    expect_ok(throng_server_tear_off(rig->server, corpse));
    rig_frame(rig);
    spawn_named(plain, "heir");
    end_gap();
    HEARS_ALL(ann, "call bomb announce, spawn spark, call spark announce, update arm health, "
                   "despawn arm torn_off, despawn corpse torn_off, despawn bomb destroyed, "
                   "despawn spark destroyed, spawn heir");
}

Test(cluster_gaps, a_level_and_a_viewer_keep_up_with_what_was_destroyed)
{
    const struct throng_named_value name = {"name", throng_string("door")};
    const struct throng_placement doors[] = {{"a", PAWN, &name, 1}, {"b", PAWN, &name, 1}};
    const struct throng_level_spec town = {"Town", doors, 2};
    throng_actor placed[2], drone = spawn_named(plain, "drone");
    expect_ok(throng_server_add_level(rig->server, &town, 0, placed));
    game_move(rig, placed[1], FAR, 0);
    view_from(ann, 1, drone);
    rig_frame(rig);
    cr_assert_eq(throng_client_load_level(ann->client, &town, NULL), THRONG_OK);
    rig_run_ms(rig, 500);
    cr_assert(game_replica(ann, placed[0]), "an edge makes no frame, so the origin must");

    begin_gap();
    game_move(rig, drone, FAR, 0);
    rig_frame(rig);
    destroy(drone);
    destroy(placed[0]);
    end_gap();
    HEARS_ALL(ann, "despawn drone destroyed, despawn door destroyed, gone Town 0, spawn door");
}

/* Restarts ------------------------------------------------------------------------------------ */

static void restart_origin(bool with_feed)
{
    all_have_heard();
    node_kill(origin);
    node_start(origin);
    origin->wants_feed = with_feed;
}

Test(cluster_gaps, an_edge_pauses_until_its_simulations_have_restored)
{
    throng_actor box = spawn_named(chest, "box");
    set_item(box, BAG, 1, throng_uint(1));
    give_trait(box, THRONG_TRAIT_CUSTOM, true);
    restart_origin(false);
    uint64_t frame = world_status(edge->rig->world).frame;
    rig_run_ms(rig, 5000);
    cr_assert_eq(cluster_status(edge->cluster).state, PEER_CATCHING_UP);
    origin->wants_feed = true;
    fleet_settle(fleet);
    HEARS(ann, "");
    cr_assert_eq(wiretap_count(ann, "box"), 0);
    cr_assert_gt(world_status(rig->world).frame, frame);

    game_set(rig, box, HEALTH, throng_uint(1));
    rig_commit(rig);
    frame = world_status(rig->world).frame;
    HEARS(ann, "update box health");
    cr_assert_eq(throng_replica_frame(game_replica(ann, box)), frame);
}

/* As an operator would, whose word no simulation restores. */
static void hide_until_restart(throng_actor actor, const struct player *player)
{
    uint8_t hide[1 + 8 + 8 + 1];
    uint8_t *at = put_u64(put_u8(hide, OPERATION_HIDE), throng_server_guid(rig->server, actor));
    put_u8(put_u64(at, player->id), true);
    struct source *source = world_attach(rig->world, &(struct source_events){0});
    cr_assert(world_commit(rig->world, source, hide, sizeof hide, rig->now.us, &(struct receipt){0},
                           NULL));
    world_detach(rig->world, source);
}

Test(cluster_gaps, what_a_new_origin_did_before_an_edge_found_it_is_made_up)
{
    throng_actor box = spawn_named(chest, "box"), spy = spawn_named(plain, "spy");
    throng_actor doomed = spawn_named(plain, "doomed");
    spawn_within(box, plain, "lid");
    set_item(box, BAG, 1, throng_uint(1));
    rig_frame(rig);
    hide_until_restart(spy, ann);
    restart_origin(true);
    edge->port->is_deaf = true;
    hide_from(spy, bob, true);
    destroy(doomed);
    AWAIT(throng_server_state(rig->server) == THRONG_SERVER_ATTACHED);
    call_down(spy, ALL_RELIABLE, 1);
    rig_frame(rig);
    destroy(spy);
    rig_frame(rig);
    edge->port->is_deaf = false;
    HEARS_ALL(ann, "spawn spy, call spy announce, despawn spy destroyed, despawn doomed destroyed");
    HEARS_ALL(bob, "despawn spy destroyed, despawn doomed destroyed");
}

Test(cluster_gaps, a_client_must_rejoin_if_its_change_of_space_died_with_the_origin)
{
    throng_actor bell = spawn_named(plain, "bell");
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 4);
    begin_gap();
    give_client_trait(ann, THRONG_CLIENT_TRAIT_SPACE, 0);
    restart_origin(true);
    AWAIT(throng_server_state(rig->server) == THRONG_SERVER_ATTACHED);
    call_down(bell, ALL_RELIABLE, 1);
    rig_frame(rig);
    edge->port->is_deaf = false;
    HEARS(bob, "call bell announce");
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_CUT_OFF);
    cr_assert_eq(cluster_status(edge->cluster).clients_cut_off, 1);
}

Test(cluster_gaps, clients_must_rejoin_if_the_history_has_lost_a_call)
{
    throng_actor bell = spawn_named(plain, "bell");
    origin->config.edge_timeout_us = origin->config.restore_wait_us = 2 * US_PER_S;
    restart_origin(true);
    edge->port->is_deaf = true;
    AWAIT(throng_server_state(rig->server) == THRONG_SERVER_ATTACHED);
    call_down(bell, ALL_RELIABLE, 1);
    game_frames(rig, 2 * SECOND);
    edge->port->is_deaf = false;
    expect_cut_off("may lack a reliable call");
}

Test(cluster_gaps, clients_must_rejoin_a_world_with_another_id)
{
    spawn_named(chest, "old");
    restart_origin(false);
    rig_replace_simulation(rig, 0, THRONG_START_FRESH);
    origin->wants_feed = true;
    plain = calls_class((struct throng_class_spec){.path = PAWN});
    throng_actor actor = spawn_named(plain, "new");
    expect_cut_off("another world");
    ann = rig_join(edge->rig, 7);
    game_view(ann, 0, 0);
    AWAIT(game_replica(ann, actor));
    cr_assert_eq(throng_client_world_id(ann->client), world_status(rig->world).world_id);
    cr_assert_eq(throng_client_replica_count(ann->client), 1);
}

Test(cluster_gaps, the_pause_ends_without_a_simulation_that_does_not_return)
{
    throng_actor old = spawn_named(plain, "old");
    origin->config.restore_wait_us = 3 * US_PER_S;
    restart_origin(false);
    rig_run_ms(rig, 2900);
    cr_assert(game_replica(ann, old));
    expect_cut_off("another world");
}
