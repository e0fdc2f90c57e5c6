/* The simulation dies, and another process takes its name. */
#include <math.h>

#include "tests/sim/simulations/survivor.h"

TestSuite(deaths, .init = survivor_start, .fini = story_stop);

static void expect_no_client_to_notice(void)
{
    HEARS(ann, "");
    HEARS(bob, "");
    cr_assert_eq(throng_client_state(ann->client), THRONG_CLIENT_CONNECTED);
}

/* Carries a feed besides the rig's. Returns the last status of receiving. */
static enum throng_status carry(struct throng_server *server, struct session *session)
{
    enum throng_status status = THRONG_OK;
    for (size_t up = 1, down = 1; up || down;) {
        const uint8_t *data = throng_server_output(server, &up);
        session_receive(session, data, up, rig->now.us);
        throng_server_sent(server, up);
        data = session_output(session, &down);
        status = throng_server_receive(server, data, down);
        session_sent(session, down);
    }
    return status;
}

Test(deaths, the_next_process_is_told_of_the_actors_and_then_of_the_clients)
{
    take_up(0);
    HAS_HEARD(SIMULATION, "recovered hero, recovered spy, recovered door, recovered well, "
                          "recovered shield, attached, joined 7, joined 8, load 7 Keep, "
                          "load 8 Keep, ready 7 0, ready 8 0, greeted");
    expect_no_client_to_notice();
    game_set(rig, cast.shield, HEALTH, throng_uint(1));
    spawn_named(plain, "new");
    HEARS_ALL(bob, "update shield health, spawn new");
}

Test(deaths, it_can_walk_and_read_all_that_was_committed)
{
    uint64_t guid = throng_server_guid(rig->server, cast.hero);
    take_up(0);
    const struct throng_server *server = rig->server;
    unsigned actors = 0, settings = 0;
    for (throng_actor actor = 0; (actor = throng_server_next(server, actor));)
        actors++;
    cr_assert(actors == 5 && throng_server_find(server, guid) == cast.hero);
    cr_assert_eq(throng_server_class(server, cast.spy), plain);
    cr_assert_eq(throng_server_owner(server, cast.shield), 7);
    cr_assert_eq(throng_server_outer(server, cast.shield), cast.hero);
    cr_assert_eq(throng_server_trait(server, cast.spy, THRONG_TRAIT_PARENT).as.actor, cast.hero);
    cr_assert_eq(throng_server_get(server, cast.hero, TARGET).as.actor, cast.spy);
    cr_assert_eq(throng_server_get(server, cast.hero, BIRTHPLACE).as.natural, 2);
    cr_assert_str_eq(
        throng_server_asset_path(server, throng_server_get(server, cast.hero, SKIN).as.asset),
        "/Skins/Oak");

    uint32_t cursor = 0;
    struct throng_item item;
    cr_assert(throng_server_next_item(server, cast.hero, DOWRY, &cursor, &item));
    cr_assert(item.key.as.natural == 2 && item.value.as.natural == 22);
    cr_assert_not(throng_server_next_item(server, cast.hero, DOWRY, &cursor, &item));

    struct throng_setting setting;
    for (cursor = 0; throng_server_next_setting(server, &cursor, &setting);)
        settings++;
    setting = (struct throng_setting){THRONG_SETTING_VIEW, .client_id = 8};
    cr_assert(settings == 5 && throng_server_find_setting(server, &setting));
    cr_assert(!setting.actor && setting.point[0] == 3 && fabs(setting.yaw_degrees - 90) < 0.01);
    EXPECT_REFUSAL(throng_server_set_trait(rig->server, cast.hero, THRONG_TRAIT_PARENT,
                                           throng_reference(cast.spy)),
                   THRONG_INVALID, "loop");
}

Test(deaths, adding_a_level_again_gives_what_is_left_of_it)
{
    take_up(0);
    throng_actor placed[PLACEMENTS];
    struct throng_level_spec smaller = {keep.name, keep.placements, PLACEMENTS - 1};
    EXPECT_REFUSAL(throng_server_add_level(rig->server, &smaller, 0, placed), THRONG_CONFLICT,
                   "remove it first");
    expect_ok(throng_server_add_level(rig->server, &keep, 0, placed));
    cr_assert(placed[0] == cast.placed[0] && !placed[1] && placed[2] == cast.placed[2]);
    uint32_t placement;
    cr_assert_eq(throng_server_level(rig->server, placed[2], &placement),
                 throng_asset_guid("Keep"));
    cr_assert_eq(placement, 2);
    EXPECT_REFUSAL(throng_server_add_level(rig->server, &keep, 0, placed), THRONG_CONFLICT,
                   "already");
    expect_no_client_to_notice();
}

struct hero {
    float position[3];
    uint8_t health;
    char name[8], skin[16];
    throng_actor target;
};

Test(deaths, a_struct_is_filled_and_bound_without_a_change)
{
    static const struct throng_member members[] = {
        {THRONG_MEMBER(struct hero, position, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct hero, health, THRONG_C_UINT)},
        {THRONG_MEMBER(struct hero, name, THRONG_C_CHARS)},
        {THRONG_MEMBER(struct hero, skin, THRONG_C_CHARS)},
        {THRONG_MEMBER(struct hero, target, THRONG_C_UINT)},
    };
    game_move(rig, cast.hero, 1, 0.25);
    game_set(rig, cast.hero, HEALTH, throng_uint(255));
    HEARS(bob, "update hero position health");
    take_up(0);
    const struct throng_binding *binding = throng_server_add_binding(
        rig->server, throng_server_class(rig->server, cast.hero), members, COUNT_OF(members));
    struct hero hero;
    memset(&hero, 'x', sizeof hero);
    expect_ok(throng_server_rebind(rig->server, cast.hero, binding, &hero));
    cr_assert(hero.position[1] == 0.25F && hero.health == 255 && hero.target == cast.spy);
    cr_assert(strcmp(hero.name, "hero") == 0 && strcmp(hero.skin, "/Skins/Oak") == 0);
    hero.health--;
    HEARS(bob, "update hero health");

    game_set(rig, cast.hero, HEALTH, throng_uint(256));
    EXPECT_REFUSAL(throng_server_rebind(rig->server, cast.hero, binding, &hero), THRONG_LIMIT,
                   "health does not fit");
}

Test(deaths, twenty_in_the_middle_of_commits_apply_each_call_once)
{
    uint64_t sum = 0;
    for (uint32_t number = 1; number <= 20 * 10; number++) {
        call_up(ann, cast.hero, SERVER_RELIABLE, number);
        sum += number;
        rig_run_ms(rig, 15);
        expect_ok(throng_server_commit(rig->server));
        if (number % 10 == 0) {
            rig_replace_simulation(rig, rig_pick(rig, 50), THRONG_START_TAKE_UP);
            rig_run_ms(rig, 50);
        }
        rig_mend_feed(rig);
    }
    AWAIT(game_seen(bob, cast.hero, HEALTH) >= sum);
    game_frames(rig, SECOND);
    cr_assert_eq(game_seen(bob, cast.hero, HEALTH), sum);
    cr_assert(!player_count_events(ann, DESPAWNED) && !rig->leaves);
}

Test(deaths, nothing_can_be_spawned_before_the_portrait_which_a_cut_repeats)
{
    rig_replace_simulation(rig, 0, THRONG_START_TAKE_UP);
    survivor_add_classes();
    for (size_t byte = 0; throng_server_state(rig->server) == THRONG_SERVER_CONNECTING; byte += 7) {
        cr_assert_eq(throng_server_spawn(rig->server, plain, THRONG_NO_CLIENT), 0);
        cr_assert(strstr(throng_server_error(rig->server), "have not come yet"));
        rig_cut_feed(rig, SIZE_MAX, byte);
    }
    rig_mend_feed(rig);
    cr_assert_eq(transcript_count(SIMULATION, "recovered hero"), 1);
    cr_assert(transcript_count(SIMULATION, "joined 7") == 1 && health_of(cast.placed[0]) == 5);
    expect_no_client_to_notice();
}

Test(deaths, a_fresh_process_replaces_the_world_with_its_first_commit)
{
    rig_replace_simulation(rig, 0, THRONG_START_FRESH);
    survivor_add_classes();
    rig_mend_feed(rig);
    rig_run_ms(rig, 500);
    HAS_HEARD(bob, "");
    spawn_named(plain, "new");
    game_view(bob, 0, 0);
    uint64_t frame = world_status(rig->world).frame;
    rig_commit(rig);
    cr_assert(world_status(rig->world).frame == frame + 1 && world_status(rig->world).actors == 1);
    AWAIT(transcript_count(bob, "spawn new") && throng_client_replica_count(bob->client) == 1);
}

Test(deaths, a_name_in_use_keeps_a_fresh_process_waiting_and_a_take_up_ends_its_holder)
{
    struct throng_server *fresh = throng_server_create(NULL, NULL);
    struct session *session = session_create(rig->world, NULL, NULL);
    cr_assert_eq(throng_server_commit(fresh), THRONG_OK);
    cr_assert_eq(carry(fresh, session), THRONG_OK);
    cr_assert_eq(throng_server_state(fresh), THRONG_SERVER_CONNECTING);
    cr_assert(strstr(throng_server_error(fresh), "main is attached already"));
    session_destroy(session);

    struct throng_server *heir =
        throng_server_create(&(struct throng_server_options){.start = THRONG_START_TAKE_UP}, NULL);
    session = session_create(rig->world, NULL, NULL);
    cr_assert(carry(heir, session) == THRONG_OK && throng_server_guid(heir, cast.hero));
    cr_assert_eq(carry(rig->server, rig->session), THRONG_CONFLICT);
    HAS_HEARD(SIMULATION, "ended");
    EXPECT_REFUSAL(throng_server_commit(rig->server), THRONG_CONFLICT, "has taken up");
    throng_server_destroy(heir);
    session_destroy(session);

    session = session_create(rig->world, NULL, NULL);
    cr_assert(throng_server_cut(fresh) == THRONG_OK && carry(fresh, session) == THRONG_OK);
    cr_assert(throng_server_state(fresh) == THRONG_SERVER_ATTACHED &&
              !world_status(rig->world).actors);
    throng_server_destroy(fresh);
    session_destroy(session);
}
