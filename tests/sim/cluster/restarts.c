/* The origin dies while reliable calls go both ways. Ann is on one edge, and Bob on another. */
#include "sdk/server/server.h"
#include "tests/sim/cluster/fleet.h"
#include "tests/sim/rig/story.h"

enum {
    PLAYERS = 2,
    CALLS_IN_TURN = 3, /* to each player */
};

static struct fleet *fleet;
static struct node *origin;
static uint32_t turns;

/* Each counts the calls that have run, and so is the number that the next must have. */
static struct seat_in_game {
    struct player *player;
    struct node *edge;
    throng_actor pawn;
    uint32_t down, up;
} seats[PLAYERS];

static void count(uint32_t *counter, int rpc, const struct throng_value *args, size_t arg_count)
{
    uint32_t number = call_from(rpc, args, arg_count).number;
    if (number != (*counter)++)
        cr_assert_fail("%s %u ran in place of %u", rpcs[rpc].name, number, *counter - 1);
}

static void on_called_down(void *user, struct throng_replica *replica, int rpc,
                           const struct throng_value *args, size_t arg_count)
{
    (void)replica;
    count(&seats[((struct player *)user)->id].down, rpc, args, arg_count);
}

static void on_called_up(void *user, uint64_t client_id, throng_actor actor, int rpc,
                         const struct throng_value *args, size_t arg_count)
{
    (void)user, (void)actor;
    count(&seats[client_id].up, rpc, args, arg_count);
}

static void start(void)
{
    struct rig_options options = rig_defaults();
    options.callbacks.called = on_called_up;
    fleet = fleet_start(options, PLAYERS);
    origin = fleet->nodes;
    rig = origin->rig;
    plain = calls_class((struct throng_class_spec){.always_relevant = true});
    for (uint32_t id = 0; id < PLAYERS; id++) {
        struct seat_in_game *seat = &seats[id];
        seat->edge = &fleet->nodes[1 + id];
        seat->pawn = throng_server_spawn(rig->server, plain, id);
        seat->player =
            rig_dial_with(seat->edge->rig, id,
                          (struct throng_client_options){.callbacks.called = on_called_down});
    }
    ann = seats[0].player;
    bob = seats[1].player;
    AWAIT(throng_client_replica_count(ann->client) && throng_client_replica_count(bob->client));
}

static void stop(void)
{
    fleet_destroy(fleet);
}

TestSuite(cluster_restarts, .init = start, .fini = stop);

/* The last call of a turn is on an actor that ends with it. */
static void play(uint32_t frames)
{
    for (; frames; frames--, turns++) {
        for (const struct seat_in_game *seat = seats; seat < seats + PLAYERS; seat++) {
            call_up(seat->player, seat->pawn, SERVER_RELIABLE, turns);
            call_down(seat->pawn, OWNER_RELIABLE, CALLS_IN_TURN * turns);
        }
        throng_actor bomb = throng_server_spawn(rig->server, plain, THRONG_NO_CLIENT);
        call_down(seats[0].pawn, ALL_RELIABLE, CALLS_IN_TURN * turns + 1);
        call_down(bomb, ALL_RELIABLE, CALLS_IN_TURN * turns + 2);
        destroy(bomb);
        rig_frame(rig);
    }
}

static bool has_had_all(const struct seat_in_game *seat)
{
    cr_assert_eq(throng_client_reason(seat->player->client), THRONG_DISCONNECT_NONE);
    return seat->up == turns && seat->down == CALLS_IN_TURN * turns;
}

static void expect_all_calls(void)
{
    play(2);
    AWAIT(has_had_all(&seats[0]) && has_had_all(&seats[1]));
    cr_assert(rig->joins == PLAYERS && !rig->leaves);
}

/* Each is a set of links that have failed just before the origin dies. */
enum fault {
    ANN_IS_DEAF = 1,  /* her edge lacks frames, and word of the calls that were consumed */
    BOB_IS_MUTE = 2,  /* the origin lacks his calls */
    FEED_IS_DOWN = 4, /* it lacks commits, and the simulation calls that it has kept */
    FAULTS = 8,
};

static void set_faults(enum fault faults)
{
    seats[0].edge->port->is_deaf = faults & ANN_IS_DEAF;
    seats[1].edge->port->is_mute = faults & BOB_IS_MUTE;
    rig->feed_is_down |= (faults & FEED_IS_DOWN) != 0;
}

static void kill_origin(void)
{
    node_kill(origin);
    set_faults(0);
}

Test(cluster_restarts, calls_run_once_and_in_order_whatever_was_on_its_way)
{
    for (enum fault faults = 0; faults < FAULTS; faults++) {
        set_faults(faults & ~FEED_IS_DOWN);
        play(3);
        set_faults(faults);
        play(3);
        kill_origin();
        play(3);
        node_start(origin);
        expect_all_calls();
    }
    cr_assert_eq(throng_server_stats(rig->server).restores, FAULTS);
}

/* How far a new origin has come. */
enum {
    STEPS = 5
};

static bool has_come_to(int step, uint64_t restores)
{
    const bool steps[STEPS] = {
        world_is_connected(rig->world, ann->id),
        throng_server_stats(rig->server).restores > restores,
        cluster_progress(seats[0].edge->cluster)->is_serving && world_status(rig->world).actors,
        world_status(rig->world).calls_in,
        world_status(rig->world).calls_in && !world_status(rig->world).calls_kept,
    };
    return steps[step];
}

Test(cluster_restarts, also_if_it_dies_again_at_any_step_of_coming_back)
{
    for (int step = 0; step < STEPS; step++) {
        set_faults(ANN_IS_DEAF | BOB_IS_MUTE);
        play(3);
        kill_origin();
        uint64_t restores = throng_server_stats(rig->server).restores;
        node_start(origin);
        for (int ms = 0; !has_come_to(step, restores); ms++) {
            cr_assert_lt(ms, 10000, "step %d never came", step);
            if (ms % 30 == 0)
                expect_ok(throng_server_commit(rig->server));
            rig_run_ms(rig, 1);
        }
        kill_origin();
        node_start(origin);
        expect_all_calls();
    }
}

Test(cluster_restarts, a_process_that_takes_up_knows_which_calls_have_run)
{
    play(1);
    AWAIT(has_had_all(&seats[0]) && has_had_all(&seats[1]));
    set_faults(ANN_IS_DEAF);
    call_up(ann, seats[0].pawn, SERVER_RELIABLE, turns);
    AWAIT(seats[0].up == 2 && !world_status(rig->world).calls_kept);
    rig_replace_simulation(rig, 0, THRONG_START_TAKE_UP);
    rig_mend_feed(rig);
    rig_run_ms(rig, 1); /* in which the edges' rigs get the new server */
    kill_origin();
    node_start(origin);
    call_up(ann, seats[0].pawn, SERVER_RELIABLE, turns + 1);
    AWAIT(seats[0].up == 3);
}

Test(cluster_restarts, and_tells_an_edge_that_it_lacks_a_call_of_the_former_process)
{
    set_faults(ANN_IS_DEAF);
    call_down(seats[0].pawn, ALL_RELIABLE, 0);
    game_frames(rig, 2);
    rig_replace_simulation(rig, 0, THRONG_START_TAKE_UP);
    rig_mend_feed(rig);
    kill_origin();
    node_start(origin);
    call_down(seats[0].pawn, ALL_RELIABLE, 1);
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_CUT_OFF && seats[1].down == 2);
}

Test(cluster_restarts, a_call_that_cannot_be_made_again_ends_only_those_who_lack_it)
{
    set_faults(ANN_IS_DEAF);
    for (const struct seat_in_game *seat = seats; seat < seats + PLAYERS; seat++)
        call_down(seat->pawn, OWNER_RELIABLE, 0);
    game_frames(rig, 2);
    give_to(seats[0].pawn, bob);
    give_to(seats[1].pawn, ann);
    rig_frame(rig);
    kill_origin();
    node_start(origin);
    AWAIT(throng_client_reason(ann->client) == THRONG_DISCONNECT_CUT_OFF);
    call_down(seats[0].pawn, OWNER_RELIABLE, 1);
    AWAIT(seats[1].down == 2);
    cr_assert(!seats[0].down && rig->leaves == 1);
    cr_assert_eq(cluster_status(seats[0].edge->cluster).clients_cut_off, 1);
}

Test(cluster_restarts, calls_and_their_actors_are_kept_until_every_edge_has_them)
{
    const struct backlog *backlog = &rig->server->backlog;
    play(1);
    AWAIT(backlog->gone == backlog->made);
    set_faults(ANN_IS_DEAF);
    play(10);
    game_frames(rig, 10);
    cr_assert_eq(rig->server->roster.population, PLAYERS + 10);
    set_faults(0);
    AWAIT(!byte_queue_size(&backlog->calls) && rig->server->roster.population == PLAYERS);
    expect_all_calls();
}
