/* What an edge's clients say, and how it outlasts the bus and the origin. */
#include "tests/sim/cluster/guests.h"
#include "tests/sim/rig/story.h"

TestSuite(cluster_clients, .init = guests_start, .fini = guests_stop);

static const struct throng_placement placement = {"door", .class_path = PAWN};
static const struct throng_level_spec town = {"Town", &placement, 1};

static void give_input(const struct player *player)
{
    cr_assert_eq(throng_client_input(player->client, &player->id, sizeof player->id, NULL),
                 THRONG_OK);
}

Test(cluster_clients, a_simulation_hears_the_same_of_a_client_on_any_appliance)
{
    throng_actor door;
    expect_ok(throng_server_add_level(rig->server, &town, 0, &door));
    for (struct node *node = guests.origin; node <= guests.east; node++) {
        struct pass pass = pass_for(7);
        struct player *player = guest_dial(node, &pass);
        TOLD("join 7, ready 7 0");
        throng_actor pawn = guest_pawn(player);
        cr_assert_null(game_replica(player, door));
        cr_assert_eq(throng_client_load_level(player->client, &town, NULL), THRONG_OK);
        rig_run_ms(rig, 300); /* with no commit */
        cr_assert_not_null(game_replica(player, door));
        TOLD("load 7 Town");

        guests.inputs = 0;
        give_input(player);
        call_up(player, pawn, SERVER_UNRELIABLE, 1);
        call_up(player, door, SERVER_RELIABLE, 2); /* which it does not own */
        expect_ok(try_up(player, game_replica(player, pawn),
                         (struct call){SERVER_RELIABLE, 3, .size = 20000}));
        TOLD("hint 1, request 3");
        cr_assert_eq(guests.inputs, 1);
        throng_client_disconnect(player->client);
        TOLD("leave 7 left");
    }
}

Test(cluster_clients, an_outage_drops_inputs_and_counts_them_but_only_delays_reliable_calls)
{
    struct player *player = guest_join(guests.east, 7);
    throng_actor pawn = guest_pawn(player);
    for (uint32_t frame = 0; frame < 40; frame++) {
        guests.fleet->bus.is_down = frame >= 10 && frame < 30;
        give_input(player);
        if (frame % 10 == 5)
            call_up(player, pawn, SERVER_RELIABLE, frame);
        rig_frame(rig);
    }
    TOLD("request 5, request 15, request 25, request 35");
    cr_assert_eq(guests.inputs + guests.inputs_lost, 40);
    cr_assert_geq(guests.inputs_lost, 19);
    cr_assert_eq(cluster_status(guests.east->cluster).inputs_dropped, guests.inputs_lost);
}

Test(cluster_clients, a_new_origin_learns_of_members_tokens_and_calls_and_no_game_sees_a_leave)
{
    struct pass pass = pass_for(7);
    struct player *player = guest_dial(guests.east, &pass);
    throng_actor pawn = guest_pawn(player), door;
    expect_ok(throng_server_add_level(rig->server, &town, 0, &door));
    call_up(player, pawn, SERVER_RELIABLE, 1);
    TOLD("join 7, ready 7 0, request 1");

    /* The simulation has run the second, and the third dies with the origin. */
    call_up(player, pawn, SERVER_RELIABLE, 2);
    rig_run_ms(rig, 100);
    rig->feed_is_down = true;
    call_up(player, pawn, SERVER_RELIABLE, 3);
    game_frames(rig, 3);
    HAS_HEARD(SIMULATION, "request 2");
    node_kill(guests.origin);
    cr_assert_eq(throng_client_load_level(player->client, &town, NULL), THRONG_OK);
    call_up(player, pawn, SERVER_RELIABLE, 4);
    rig_run_ms(rig, 100);
    node_start(guests.origin);
    TOLD("load 7 Town, ready 7 0, request 3, request 4");
    cr_assert_eq(guest_try(guests.west, &pass), THRONG_DISCONNECT_DENIED);
    cr_assert(!reason_of(player) && game_replica(player, door));
}

/* Returns how many the origin takes while no commit consumes them. */
static uint64_t flood(const struct player *player, throng_actor pawn, uint32_t count, size_t size)
{
    uint64_t before = world_status(rig->world).calls_in;
    for (uint32_t number = 0; number < count; number++) {
        expect_ok(try_up(player, game_replica(player, pawn),
                         (struct call){SERVER_RELIABLE, number, .size = size}));
        rig_run_ms(rig, 300);
    }
    uint64_t taken = world_status(rig->world).calls_in - before;
    AWAIT(world_status(rig->world).calls_in == before + count);
    return taken;
}

Test(cluster_clients, a_client_waits_at_the_edges_cap_and_loses_nothing)
{
    struct player *player = guest_join(guests.east, 7);
    throng_actor pawn = guest_pawn(player);
    cr_assert_eq(flood(player, pawn, 6, 60000), 5);
    TOLD("request 0, request 1, request 2, request 3, request 4, request 5");
}

Test(cluster_pauses, a_client_on_an_edge_waits_at_the_origins_cap, .fini = guests_stop)
{
    struct rig_options options = rig_defaults();
    options.most_kept_bytes = 1000;
    guests_start_with(options);
    struct player *player = guest_join(guests.east, 7);
    cr_assert_eq(flood(player, guest_pawn(player), 3, 600), 2);
    TOLD("request 0, request 1, request 2");
}
