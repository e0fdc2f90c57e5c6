/*
 * The origin dies while simulations hand heroes to each other. Ann and Bob each have an edge and a
 * hero, whose secret counts the reliable calls to its owner. See troupe.h for those from them.
 */
#include "tests/sim/fleet.h"
#include "tests/sim/troupe.h"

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
    TROUPE_AWAIT(world_status(rig->world).calls_in);
    sim_mend(WEST);
    call_hero(ann, owner->hero, ++owner->made);
    TROUPE_AWAIT(is_even(owner));
}
