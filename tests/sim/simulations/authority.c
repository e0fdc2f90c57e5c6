/* Only the simulation with authority changes an actor, and one that stalls holds up no other. */
#include <throng/server.h>

#include "tests/sim/simulations/troupe.h"

TestSuite(authority, .init = troupe_start, .fini = troupe_stop);

static void expect_refused(const struct sim *sim, throng_actor actor, const char *words)
{
    struct throng_server *server = sim->server;
    struct throng_value args[ARGUMENTS], one = throng_uint(1);
    call_arguments((struct call){0}, args);
    const enum throng_status statuses[] = {
        throng_server_set(server, actor, HEALTH, one),
        throng_server_set_item(server, actor, BAG, one, one),
        throng_server_remove_item(server, actor, BAG, one),
        throng_server_clear_items(server, actor, BAG),
        throng_server_set_owner(server, actor, 8),
        throng_server_set_trait(server, actor, THRONG_TRAIT_GROUPS, one),
        throng_server_hide(server, actor, 8, true),
        throng_server_force_update(server, actor),
        throng_server_sleep(server, actor),
        throng_server_teleport(server, actor),
        throng_server_call(server, actor, ALL_RELIABLE, args, ARGUMENTS),
        throng_server_unbind(server, actor),
        throng_server_hand_over(server, actor, "north"),
        throng_server_tear_off(server, actor),
        throng_server_destroy_actor(server, actor),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        cr_assert_eq(statuses[i], THRONG_CONFLICT, "call %zu gave %d", i, statuses[i]);
    cr_assert(
        !throng_server_spawn_subobject(server, throng_server_find_class(server, PAWN), actor));
    cr_assert(strstr(throng_server_error(server), words), "%s", throng_server_error(server));
    cr_assert(!throng_server_has_authority(server, actor));
}

Test(authority, the_sdk_refuses_every_change_of_anothers_actor)
{
    throng_actor hero = sim_spawn(EAST, 7), shield = sim_spawn_within(EAST, hero);
    uint64_t guid = sim_guid(EAST, hero);
    SIM_OK(WEST, throng_server_watch(WEST->server, 0, throng_whole_space(0)));
    TROUPE_AWAIT(throng_server_is_neighbour(WEST->server, guid));
    expect_refused(WEST, guid, "simulation west has no authority");
    sim_hand(EAST, guid, "west");
    for (int frame = 0; frame < 2; frame++, troupe_frames(1)) {
        expect_refused(EAST, hero, "handed that over");
        expect_refused(EAST, shield, "handed that over");
    }
}

Test(authority, only_a_free_actor_is_handed_over_and_only_to_another_name)
{
    struct throng_server *east = EAST->server;
    throng_actor hero = sim_spawn(EAST, 7), placed[PLACEMENTS];
    SIM_OK(EAST, throng_server_add_level(east, &keep, 0, placed));
    const struct {
        throng_actor actor;
        const char *to, *words;
    } cases[] = {
        {hero, NULL, "name is 1 to 64"},
        {hero, "far west", "name is 1 to 64"},
        {hero, "east", "to another"},
        {placed[0], "west", "map-placed"},
        {sim_spawn_within(EAST, hero), "west", "subobject"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_eq(throng_server_hand_over(east, cases[i].actor, cases[i].to), THRONG_INVALID);
        cr_assert(strstr(throng_server_error(east), cases[i].words), "%s",
                  throng_server_error(east));
        cr_assert(throng_server_has_authority(east, cases[i].actor));
    }
}

/* Stalls -------------------------------------------------------------------------------------- */

Test(authority, a_stalled_simulation_holds_up_no_other)
{
    uint64_t stuck = sim_guid(EAST, sim_spawn(EAST, 7)),
             moving = sim_guid(WEST, sim_spawn(WEST, 8));
    TROUPE_AWAIT(seen_by(ann, stuck, HEALTH) == 0 && seen_by(bob, moving, HEALTH) == 0);
    for (uint32_t frame = 1; frame <= 3 * SECOND; frame++) {
        EAST->is_down = frame > SECOND; /* it has led the world's time until then */
        SIM_OK(EAST, throng_server_commit_at(EAST->server, rig->now.us));
        sim_carry(EAST);
        call_hero(ann, stuck, frame);
        call_hero(bob, moving, frame);
        sim_set(WEST, moving, SECRET, throng_uint(frame));
        SIM_OK(WEST, throng_server_commit_at(WEST->server, rig->now.us + US_PER_S));
        sim_carry(WEST);
        rig_run_ms(rig, 33);
    }
    TROUPE_AWAIT(seen_by(ann, moving, HEALTH) == 3 * SECOND);
    cr_assert_leq(seen_by(ann, stuck, HEALTH), SECOND);
    sim_mend(EAST);
    TROUPE_AWAIT(seen_by(ann, stuck, HEALTH) == 3 * SECOND);
}

Test(authority, calls_that_wait_for_one_simulation_pause_no_client_of_another)
{
    uint64_t stuck = sim_guid(EAST, sim_spawn(EAST, 7)), other = sim_guid(WEST, sim_spawn(WEST, 8));
    TROUPE_AWAIT(seen_by(ann, stuck, HEALTH) == 0 && seen_by(bob, other, HEALTH) == 0);
    EAST->is_down = true;
    struct call huge = {SERVER_RELIABLE, 1, .size = 2 * TROUPE_KEPT_BYTES};
    cr_assert_eq(try_up(ann, throng_client_find(ann->client, stuck), huge), THRONG_OK);
    TROUPE_AWAIT(world_status(rig->world).connections_paused == 1);
    call_hero(bob, other, 1);
    rig_run_ms(rig, 2000);
    cr_assert(WEST->calls == 1 && world_status(rig->world).connections_paused == 1);
}
