/*
 * The origin dies while simulations hand heroes to each other. Ann and Bob each have an edge and a
 * hero, whose secret counts the reliable calls to its owner. See troupe.h for those from them.
 */
#include "tests/sim/cluster/fleet.h"
#include "tests/sim/simulations/troupe.h"

enum {
    OWNERS = 2,
    SEEDS = 24,
};

static struct fleet *fleet;

static struct owner {
    struct player *player;
    struct bus_port *port;
    uint64_t hero;
    uint32_t made, heard; /* calls */
} owners[OWNERS];

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)replica;
    uint32_t number = call_from(rpc, args, count).number;
    uint32_t next = ++owners[((struct player *)user)->id].heard;
    if (number != next)
        cr_assert_fail("seed %d: call %u ran in place of %u", (int)rig->options.seed, number, next);
}

static void start(uint64_t seed)
{
    struct rig_options options = rig_defaults();
    options.seed = seed;
    fleet = fleet_start(options, OWNERS);
    rig = fleet->nodes[0].rig;
    troupe_gather();
    for (uint32_t id = 0; id < OWNERS; id++) {
        struct node *edge = &fleet->nodes[1 + id];
        struct owner *owner = &owners[id];
        *owner = (struct owner){
            rig_dial_with(edge->rig, id,
                          (struct throng_client_options){.callbacks.called = on_called}),
            edge->port, .hero = sim_guid(EAST, sim_spawn(EAST, id))};
        TROUPE_AWAIT(throng_client_find(owner->player->client, owner->hero));
    }
    ann = owners[0].player;
    bob = owners[1].player;
}

static void stop(void)
{
    troupe_disband();
    fleet_destroy(fleet);
}

static void kill_and_start(void)
{
    node_kill(fleet->nodes);
    node_start(fleet->nodes);
}

/* The simulations are left to be mended. */
static void restart_origin(void)
{
    troupe_restart_with(kill_and_start);
    for (struct owner *owner = owners; owner < owners + OWNERS; owner++)
        owner->port->is_deaf = owner->port->is_mute = false;
    TROUPE_AWAIT(!fleet->nodes[0].wants_feed);
}

static void call_owner(struct sim *holder, uint64_t hero)
{
    uint32_t number = (uint32_t)sim_get(holder, hero, SECRET) + 1;
    struct throng_value args[ARGUMENTS];
    call_arguments((struct call){OWNER_RELIABLE, .number = number}, args);
    sim_set(holder, hero, SECRET, throng_uint(number));
    SIM_OK(holder, throng_server_call(holder->server, throng_server_find(holder->server, hero),
                                      OWNER_RELIABLE, args, ARGUMENTS));
}

/* Now and then a simulation stalls, or goes on. */
static void play(uint32_t frames)
{
    for (; frames; frames--) {
        for (struct owner *owner = owners; owner < owners + OWNERS; owner++) {
            call_hero(owner->player, owner->hero, ++owner->made);
            struct sim *holder = holder_of(owner->hero), *heir = &sims[rig_pick(rig, SIMS)];
            if (holder)
                call_owner(holder, owner->hero);
            if (holder && heir != holder && rig_pick(rig, 2))
                sim_hand(holder, owner->hero, heir->name);
        }
        struct sim *sim = &sims[rig_pick(rig, SIMS)];
        sim->is_deaf = rig_pick(rig, 2);
        sim->is_down = !rig_pick(rig, 4);
        troupe_frames(1);
    }
}

static bool is_even(const struct owner *owner)
{
    const struct sim *holder = holder_of(owner->hero);
    return holder && sim_get(holder, owner->hero, HEALTH) == owner->made &&
           sim_get(holder, owner->hero, SECRET) == owner->heard;
}

static bool is_cut_off(const struct player *player)
{
    return throng_client_reason(player->client) == THRONG_DISCONNECT_CUT_OFF;
}

Test(cluster_handovers, calls_run_once_and_in_order_or_the_edge_that_lacks_one_says_so)
{
    uint32_t cut_off = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        start(seed);
        play(10);
        owners[0].port->is_deaf = true;
        owners[1].port->is_mute = rig_pick(rig, 2);
        play(1 + rig_pick(rig, 8));
        restart_origin();
        for (uint32_t first = rig_pick(rig, SIMS), step = 1 + rig_pick(rig, 2), i = 0; i < SIMS;
             i++) {
            sim_mend(&sims[(first + i * step) % SIMS]);
            troupe_frames(rig_pick(rig, 3));
        }
        TROUPE_AWAIT((is_even(&owners[0]) || is_cut_off(ann)) && is_even(&owners[1]));
        troupe_frames(10);
        cr_assert_eq(throng_client_reason(bob->client), THRONG_DISCONNECT_NONE);
        cut_off += is_cut_off(ann);
        stop();
    }
    cr_assert(cut_off && cut_off < SEEDS, "%u were cut off", cut_off);
}

Test(cluster_handovers, a_call_of_an_earlier_tenure_is_not_made_after_anothers, .fini = stop)
{
    start(1);
    uint64_t hero = owners[0].hero;
    owners[0].port->is_deaf = true;
    call_owner(EAST, hero);
    sim_hand(EAST, hero, WEST->name);
    TROUPE_AWAIT(holder_of(hero) == WEST);
    call_owner(WEST, hero);
    sim_hand(WEST, hero, EAST->name);
    WEST->is_deaf = true;
    TROUPE_AWAIT(holder_of(hero) == EAST);
    restart_origin();
    sim_mend(WEST);
    sim_mend(EAST);
    sim_mend(NORTH);
    TROUPE_AWAIT(is_cut_off(ann));
}

Test(cluster_handovers, a_receiver_that_returns_late_runs_no_call_again, .fini = stop)
{
    start(1);
    struct owner *owner = owners;
    sim_hand(EAST, owner->hero, WEST->name);
    EAST->is_deaf = owner->port->is_deaf = true;
    call_hero(ann, owner->hero, ++owner->made);
    TROUPE_AWAIT(is_even(owner));
    restart_origin();
    sim_mend(EAST);
    TROUPE_AWAIT(is_cut_off(ann));
    sim_mend(WEST);
    troupe_frames(10);
    cr_assert(is_even(owner) && WEST->calls == 1);
}

static void mend_all(void)
{
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        sim_mend(sim);
        troupe_frames(3);
    }
}

Test(cluster_handovers, a_call_that_was_not_committed_runs_in_the_process_that_takes_up,
     .fini = stop)
{
    start(1);
    call_hero(ann, owners[0].hero, ++owners[0].made);
    AWAIT(EAST->calls);
    troupe_restart_with(kill_and_start);
    AWAIT(!fleet->nodes[0].wants_feed);
    for (struct sim *sim = sims; sim < sims + SIMS; sim++)
        sim_mend(sim);
    AWAIT(world_status(rig->world).calls_kept);
    sim_replace(EAST, 0, THRONG_START_TAKE_UP);
    sim_mend(EAST);
    TROUPE_AWAIT(is_even(&owners[0]));
}

Test(cluster_handovers, and_not_in_the_receiver_of_a_hand_over_that_is_committed_later,
     .fini = stop)
{
    start(1);
    call_hero(ann, owners[0].hero, ++owners[0].made);
    AWAIT(EAST->calls);
    sim_hand(EAST, owners[0].hero, WEST->name);
    troupe_restart_with(kill_and_start);
    AWAIT(!fleet->nodes[0].wants_feed);
    for (struct sim *sim = sims; sim < sims + SIMS; sim++)
        sim_mend(sim);
    AWAIT(world_status(rig->world).calls_kept);
    call_hero(ann, owners[0].hero, ++owners[0].made);
    TROUPE_AWAIT(holder_of(owners[0].hero) == WEST && is_even(&owners[0]));
}

static throng_actor spawn_owned_by(uint64_t owner_actor)
{
    throng_actor actor = sim_spawn(WEST, THRONG_NO_CLIENT);
    SIM_OK(WEST, throng_server_set_trait(WEST->server, actor, THRONG_TRAIT_OWNER_ACTOR,
                                         throng_reference(owner_actor)));
    return actor;
}

/* Ann's sword is hers by a link to her hero, which is another simulation's. */
static uint64_t forge_sword(void)
{
    uint64_t guid = sim_guid(WEST, spawn_owned_by(owners[0].hero));
    TROUPE_AWAIT(throng_client_find(ann->client, guid));
    return guid;
}

Test(cluster_handovers, an_owner_by_a_link_may_call_as_soon_as_both_ends_are_restored, .fini = stop)
{
    start(1);
    uint64_t sword = forge_sword();
    restart_origin();
    call_hero(ann, sword, 1);
    sim_mend(WEST);
    WEST->is_down = true;
    sim_mend(EAST);
    sim_mend(NORTH);
    TROUPE_AWAIT(world_status(rig->world).calls_kept);
    sim_mend(WEST);
    TROUPE_AWAIT(sim_get(WEST, sword, HEALTH) == 1);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_NONE);
}

Test(cluster_handovers, a_call_to_an_owner_by_a_link_arrives_or_ends_that_connection)
{
    for (int is_link_loose = 0; is_link_loose < 2; is_link_loose++) {
        start(1);
        uint64_t sword = forge_sword();
        restart_origin();
        call_owner(WEST, sword);
        troupe_frames(1);
        sim_mend(is_link_loose ? WEST : EAST);
        mend_all();
        TROUPE_AWAIT(is_link_loose ? is_cut_off(ann) : owners[0].heard == 1);
        troupe_frames(10);
        cr_assert_eq(throng_client_reason(bob->client), THRONG_DISCONNECT_NONE);
        stop();
    }
}

static void expect_only_ann_cut_off(void)
{
    mend_all();
    TROUPE_AWAIT(is_cut_off(ann));
    troupe_frames(10);
    cr_assert_eq(throng_client_reason(bob->client), THRONG_DISCONNECT_NONE);
}

static void destroy_at(struct sim *sim, uint64_t guid)
{
    SIM_OK(sim, throng_server_destroy_actor(sim->server, throng_server_find(sim->server, guid)));
}

Test(cluster_handovers, also_if_it_came_by_two_links_from_an_actor_that_has_ended)
{
    for (int is_in_restore = 0; is_in_restore < 2; is_in_restore++) {
        start(1);
        uint64_t spark =
            sim_guid(WEST, spawn_owned_by(throng_server_find(WEST->server, forge_sword())));
        restart_origin();
        if (!is_in_restore) {
            sim_mend(WEST);
            troupe_frames(3);
        }
        call_owner(WEST, spark);
        destroy_at(WEST, spark);
        troupe_frames(1);
        sim_mend(WEST);
        expect_only_ann_cut_off();
        stop();
    }
}

Test(cluster_handovers, also_if_the_links_target_ends_as_it_is_restored, .fini = stop)
{
    start(1);
    uint64_t sword = forge_sword();
    restart_origin();
    call_owner(WEST, sword);
    sim_mend(WEST);
    troupe_frames(3);
    call_owner(EAST, owners[0].hero); /* which keeps the hero in the restore */
    destroy_at(EAST, owners[0].hero);
    troupe_frames(1);
    expect_only_ann_cut_off();
}

Test(cluster_handovers, a_link_that_is_set_before_its_target_is_restored_is_tied_then)
{
    for (int calls_early = 0; calls_early < 2; calls_early++) {
        start(1);
        sim_guid(WEST, sim_spawn(WEST, THRONG_NO_CLIENT)); /* so that the world keeps its id */
        restart_origin();
        sim_mend(WEST);
        troupe_frames(3);
        uint64_t sword = sim_guid(WEST, spawn_owned_by(owners[0].hero));
        if (calls_early) {
            call_owner(WEST, sword);
            troupe_frames(1);
            expect_only_ann_cut_off();
        } else {
            sim_mend(EAST);
            struct actor_info info;
            cr_assert(world_find_actor(rig->world, sword, &info));
            cr_assert_eq(info.owner_actor, owners[0].hero);
        }
        stop();
    }
}

Test(cluster_handovers, a_missed_call_is_remembered_when_its_link_has_ended, .fini = stop)
{
    start(1);
    uint64_t first = forge_sword(), second = forge_sword(), third = forge_sword();
    restart_origin();
    sim_mend(WEST);
    call_owner(WEST, first);
    destroy_at(WEST, first);
    destroy_at(WEST, third);
    troupe_frames(3);
    expect_only_ann_cut_off();
    struct actor_info info;
    cr_assert(world_find_actor(rig->world, second, &info));
    cr_assert_eq(info.owner_actor, owners[0].hero);
}

Test(cluster_handovers, a_call_by_a_link_that_has_changed_reaches_no_other_owner, .fini = stop)
{
    start(1);
    uint64_t sword = forge_sword();
    owners[0].port->is_deaf = owners[1].port->is_deaf = true;
    call_owner(WEST, sword);
    troupe_frames(1);
    SIM_OK(WEST,
           throng_server_set_trait(WEST->server, throng_server_find(WEST->server, sword),
                                   THRONG_TRAIT_OWNER_ACTOR, throng_reference(owners[1].hero)));
    troupe_frames(1);
    restart_origin();
    mend_all();
    TROUPE_AWAIT(is_cut_off(ann));
    cr_assert_eq(owners[1].heard, 0);
}

Test(cluster_handovers, clients_must_rejoin_if_a_simulation_does_not_bring_back_its_calls)
{
    enum {
        IS_LATE,
        STARTS_FRESH,
        TAKES_UP_NOTHING,
        FATES
    };
    for (int fate = 0; fate < FATES; fate++) {
        start(1);
        sim_guid(WEST, sim_spawn(WEST, THRONG_NO_CLIENT)); /* so that the world keeps its id */
        fleet->nodes[0].config.restore_wait_us = 2 * US_PER_S;
        owners[0].port->is_deaf = true;
        call_owner(EAST, owners[0].hero);
        troupe_frames(1);
        restart_origin();
        sim_mend(WEST);
        sim_mend(NORTH);
        if (fate != IS_LATE) {
            sim_replace(EAST, 0, fate == STARTS_FRESH ? THRONG_START_FRESH : THRONG_START_TAKE_UP);
            sim_mend(EAST);
        }
        TROUPE_AWAIT(is_cut_off(ann) && is_cut_off(bob));
        cr_assert(strstr(fleet->nodes[1].news, "has not come back"), "%s", fleet->nodes[1].news);
        stop();
    }
}

static void pass_hero(uint64_t hero, uint64_t client_id)
{
    SIM_OK(EAST, throng_server_set_owner(EAST->server, throng_server_find(EAST->server, hero),
                                         client_id));
    troupe_frames(5);
}

Test(cluster_handovers, a_call_whose_mark_is_lost_ends_its_connection_and_does_not_run_again,
     .fini = stop)
{
    start(1);
    struct owner *owner = owners;
    struct player *others[MARKS_PER_ACTOR];
    for (uint32_t i = 0; i < MARKS_PER_ACTOR; i++) {
        others[i] =
            rig_dial_with(fleet->nodes[2].rig, OWNERS + i, (struct throng_client_options){0});
        TROUPE_AWAIT(world_is_connected(rig->world, OWNERS + i));
    }
    owner->port->is_deaf = true;
    call_hero(ann, owner->hero, ++owner->made);
    TROUPE_AWAIT(is_even(owner));
    for (uint32_t i = 0; i < MARKS_PER_ACTOR; i++) {
        pass_hero(owner->hero, OWNERS + i);
        call_hero(others[i], owner->hero, ++owner->made);
        TROUPE_AWAIT(is_even(owner));
    }
    pass_hero(owner->hero, ann->id);
    restart_origin();
    mend_all();
    TROUPE_AWAIT(is_cut_off(ann));
    cr_assert(is_even(owner) && !is_cut_off(bob) && !is_cut_off(others[0]));
}
