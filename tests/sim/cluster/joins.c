/* Who may join a cluster, and how a connection to an edge ends. */
#include "tests/sim/cluster/guests.h"
#include "tests/sim/rig/story.h"

TestSuite(cluster_joins, .fini = guests_stop);

static const enum throng_disconnect_reason joined = THRONG_DISCONNECT_NONE,
                                           denied = THRONG_DISCONNECT_DENIED;

Test(cluster_joins, a_token_is_good_once_and_a_new_one_replaces_its_connection_anywhere)
{
    guests_start();
    struct pass pass = pass_for(7);
    struct player *first = guest_dial(guests.east, &pass);
    TOLD("join 7, ready 7 0");
    cr_assert_eq(guest_try(guests.west, &pass), denied);
    cr_assert_eq(guest_try(guests.origin, &pass), denied);
    throng_actor pawn = guest_pawn(first);

    for (struct node *node = guests.west; node >= guests.origin; node--) {
        pass = pass_for(7);
        struct player *next = guest_dial(node, &pass);
        TOLD("leave 7 replaced, join 7, ready 7 0");
        cr_assert_eq(reason_of(first), THRONG_DISCONNECT_REPLACED);
        call_up(next, pawn, SERVER_RELIABLE, 1);
        TOLD("request 1");
        first = next;
    }
}

Test(cluster_joins, each_appliance_fills_and_drains_by_itself_and_spends_no_token_then)
{
    struct rig_options options = rig_defaults();
    options.capacity.connections = 1;
    guests_start_with(options);
    struct player *far = guest_join(guests.east, 7), *near = guest_join(guests.origin, 8);
    struct pass pass = pass_for(9);
    cr_assert_eq(guest_try(guests.east, &pass), denied);
    cr_assert_eq(guest_try(guests.origin, &pass), denied);
    world_set_draining(guests.west->rig->world, true);
    cr_assert_eq(guest_try(guests.west, &pass), THRONG_DISCONNECT_DRAINED);
    world_set_draining(guests.west->rig->world, false);
    world_set_draining(rig->world, true);
    rig_run_ms(rig, 2000); /* a shard holds a token to the address that it came from so long */
    cr_assert_eq(guest_try(guests.west, &pass), joined);
    TOLD("join 9, ready 9 0");

    cr_assert(world_status(rig->world).connections == 1 && !world_connection(rig->world, 7));
    cr_assert_str_eq(world_client_appliance(rig->world, 7), guests.east->name);
    cr_assert_eq(world_drain_some(rig->world, 10), 1);
    TOLD("leave 8 drained");
    cr_assert(reason_of(near) == THRONG_DISCONNECT_DRAINED && !reason_of(far));
    cr_assert_eq(world_drain_some(guests.east->rig->world, 10), 1);
    TOLD("leave 7 drained");
    cr_assert_eq(reason_of(far), THRONG_DISCONNECT_DRAINED);
}

Test(cluster_joins, a_lost_edges_players_leave_and_own_their_actors_when_they_rejoin)
{
    guests_start();
    struct player *first = guest_join(guests.east, 7);
    throng_actor pawn = guest_pawn(first);
    guests.east->port->is_down = true;
    TOLD("leave 7 cut_off");
    guests.east->port->is_down = false;
    AWAIT(reason_of(first) == THRONG_DISCONNECT_CUT_OFF);

    guest_join(guests.east, 7);
    node_kill(guests.east);
    struct player *last = guest_join(guests.west, 7);
    AWAIT(!cluster_term_at(guests.origin->cluster, 0) ||
          !cluster_term_at(guests.origin->cluster, 1));
    call_up(last, pawn, SERVER_RELIABLE, 1);
    TOLD("request 1");
}

Test(cluster_joins, a_drained_edges_players_own_their_actors_at_the_next)
{
    guests_start();
    struct player *first = guest_join(guests.east, 7);
    throng_actor pawn = guest_pawn(first);
    world_set_draining(guests.east->rig->world, true);
    cr_assert_eq(world_drain_some(guests.east->rig->world, 10), 1);
    TOLD("leave 7 drained");

    struct player *next = guest_join(guests.west, 7);
    AWAIT(game_replica(next, pawn));
    call_up(next, pawn, SERVER_RELIABLE, 1);
    TOLD("request 1");
}

Test(cluster_joins, without_an_origin_a_join_is_denied_and_its_token_stays_good)
{
    guests_start();
    guests.origin->config.edge_timeout_us = 20 * US_PER_S;
    game_frames(rig, 3);
    node_stop(guests.origin);
    struct pass early = pass_for(7), late = pass_for(8);
    cr_assert_eq(guest_try(guests.east, &early), denied);
    node_start(guests.origin);
    cr_assert_eq(guest_try(guests.west, &early), joined);

    /* The origin grants this one, and the edge hears of that too late. */
    guests.east->port->is_deaf = true;
    cr_assert_eq(guest_try(guests.east, &late), denied);
    guests.east->port->is_deaf = false;
    fleet_settle(guests.fleet);
    game_frames(rig, SECOND);
    cr_assert_eq(guest_try(guests.west, &late), joined);
    TOLD("join 7, ready 7 0, join 8, ready 8 0");
}

Test(cluster_joins, a_join_whose_news_is_late_does_not_replace_a_newer_one)
{
    guests_start();
    struct pass pass = pass_for(7);
    struct player *old = guest_dial(guests.east, &pass);
    guests.fleet->bus.delay_ms = 50;
    rig_run_ms(rig, 40); /* in which it asks */
    guests.east->port->is_mute = true;
    cr_assert_eq(rig_await(old), joined);
    struct player *new = guest_join(guests.west, 7);
    guests.east->port->is_mute = false;
    AWAIT(reason_of(old) == THRONG_DISCONNECT_REPLACED);
    TOLD("");
    cr_assert_not(reason_of(new));
}

Test(cluster_joins, a_client_that_gives_up_while_its_edge_asks_replaces_nobody)
{
    guests_start();
    struct player *settled = guest_join(guests.west, 7);
    guests.fleet->bus.delay_ms = 100;
    struct pass pass = pass_for(7);
    struct player *hasty = guest_dial(guests.east, &pass);
    rig_run_ms(rig, 50);
    throng_client_disconnect(hasty->client);
    game_frames(rig, SECOND);
    TOLD("");
    cr_assert_not(reason_of(settled));
}

Test(cluster_joins, a_join_waits_for_a_frame_that_its_edge_has_missed)
{
    guests_start();
    struct player *former = guest_join(guests.west, 7);
    throng_actor pawn = guest_pawn(former);
    game_frames(rig, 3);
    guests.fleet->bus.delay_ms = 200;
    struct pass pass = pass_for(7);
    struct player *next = guest_dial(guests.east, &pass);
    rig_run_ms(rig, 150);
    guests.east->port->lose_next = 1;
    call_down(pawn, OWNER_RELIABLE, 1);
    rig_commit(rig);
    AWAIT(game_replica(next, pawn));
    game_frames(rig, SECOND);
    cr_assert_eq(cluster_status(guests.east->cluster).gaps, 1);
    cr_assert(*guest_calls(former) == 1 && *guest_calls(next) == 0);
}

Test(cluster_joins, no_two_members_have_one_connection_id)
{
    guests_start();
    guest_join(guests.east, 7);
    struct mail ask = {MAIL_ASK, .connection_id = world_connection(guests.east->rig->world, 7),
                       .token = {.client_id = 8, .expire_unix_s = UINT64_MAX}};
    ring_push(&world_mailbox(guests.west->rig->world, 0)->to_control, &ask);
    AWAIT(world_status(guests.west->rig->world).joins_denied);
    TOLD("");
}

Test(cluster_joins, admissions_refusals_and_kicks_reach_an_edge_that_has_missed_their_frame)
{
    struct rig_options options = rig_defaults();
    options.model.await_admission = true;
    guests_start_with(options);
    throng_actor pawn = game_spawn(rig, plain, 1, 0), lobby = game_spawn(rig, plain, 1, 0);
    give_trait(pawn, THRONG_TRAIT_SPACE, 4);
    for (uint64_t id = 7; id <= 9; id++) {
        bool misses = id > 7, is_called = id < 9; /* with no call, it gets only a portrait */
        struct pass pass = pass_for(id);
        struct player *player = guest_dial(guests.east, &pass);
        AWAIT(world_is_connected(rig->world, id) && !rig_await(player));
        game_frames(rig, 5);
        cr_assert_eq(throng_client_replica_count(player->client), 0);
        transcript_forget(SIMULATION);

        guests.east->port->lose_next = misses;
        expect_ok(throng_server_admit(rig->server, id, 4));
        give_to(pawn, player);
        if (is_called)
            call_down(pawn, OWNER_RELIABLE, 1);
        rig_commit(rig);
        AWAIT(*guest_calls(player) == is_called && throng_client_is_synced(player->client));
        cr_assert(game_replica(player, pawn) && !game_replica(player, lobby));
        char ready[] = "ready ? 4";
        ready[6] = (char)('0' + id);
        TOLD(ready);
    }
    cr_assert_eq(cluster_status(guests.east->cluster).gaps, 2);

    const struct player *players = guests.east->rig->players;
    guests.east->port->lose_next = 3;
    expect_ok(throng_server_refuse(rig->server, 7, "Salle pleine, désolé"));
    cr_assert(world_kick(rig->world, 8));
    TOLD("leave 8 kicked, leave 7 refused");
    AWAIT(reason_of(&players[0]) == THRONG_DISCONNECT_REFUSED &&
          reason_of(&players[1]) == THRONG_DISCONNECT_KICKED);
    cr_assert_str_eq(throng_client_refusal(players[0].client), "Salle pleine, désolé");
}

Test(cluster_joins, a_token_that_was_spent_at_the_origin_is_still_spent_after_its_restart)
{
    guests_start();
    struct pass pass = pass_for(7);
    cr_assert_eq(guest_try(guests.origin, &pass), joined);
    game_frames(rig, 3);
    node_kill(guests.origin);
    node_start(guests.origin);
    fleet_settle(guests.fleet);
    cr_assert_eq(guest_try(guests.east, &pass), denied);
    guest_join(guests.east, 7);
}

Test(cluster_joins, a_kick_or_a_refusal_that_dies_with_the_origin_is_made_again)
{
    guests_start();
    struct player *kicked = guest_join(guests.east, 7), *refused = guest_join(guests.east, 8);
    struct player *other = guest_join(guests.east, 9);
    guests.east->port->is_deaf = true;
    cr_assert(world_kick(rig->world, 7));
    expect_ok(throng_server_refuse(rig->server, 8, "no"));
    TOLD("leave 7 kicked, leave 8 refused");
    node_kill(guests.origin);
    guests.east->port->is_deaf = false;
    node_start(guests.origin);
    AWAIT(reason_of(kicked) && reason_of(refused));
    cr_assert(reason_of(kicked) == THRONG_DISCONNECT_REFUSED && !reason_of(other));
}

static bool is_connected(const struct player *player)
{
    return throng_client_state(player->client) == THRONG_CLIENT_CONNECTED;
}

Test(cluster_joins, after_churn_on_a_lossy_bus_the_origin_has_just_those_who_are_connected)
{
    enum {
        IDS = 8,
        DIALS = 60
    };
    struct player *players[DIALS];
    guests_start();
    guests.fleet->bus.loss = 0.1;
    for (uint32_t i = 0; i < DIALS; i++) {
        struct pass pass = pass_for(1 + rig_pick(rig, IDS));
        players[i] = guest_dial(guests.origin + rig_pick(rig, 3), &pass);
        rig_run_ms(rig, rig_pick(rig, 100));
        if (i % 4 == 1)
            throng_client_disconnect(players[rig_pick(rig, i + 1)]->client);
        if (i % 8 == 3)
            world_kick(guests.origin[rig_pick(rig, 3)].rig->world, 1 + rig_pick(rig, IDS));
        rig_commit(rig);
    }
    guests.fleet->bus.loss = 0;
    game_frames(rig, 3 * SECOND);

    uint32_t remote = 0;
    for (uint64_t id = 1; id <= IDS; id++) {
        uint32_t connections = 0;
        for (uint32_t i = 0; i < DIALS; i++)
            connections += players[i]->id == id && is_connected(players[i]);
        cr_assert_eq(connections, world_is_connected(rig->world, id), "client %lu", id);
        remote += world_client_appliance(rig->world, id) != NULL;
    }
    cr_assert_gt(remote, 0);
    cr_assert_eq(remote, world_status(guests.east->rig->world).connections +
                             world_status(guests.west->rig->world).connections);
}
