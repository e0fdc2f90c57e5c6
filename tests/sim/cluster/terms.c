/* Who has a term with whom, as appliances come and go. */
#include "tests/sim/cluster/postbag.h"

TestSuite(cluster_terms, .fini = postbag_stop);

static struct peer_info row_at(const struct node *node, uint32_t index)
{
    struct peer_info row;
    cr_assert(cluster_peer_at(node->cluster, index, &row));
    return row;
}

static uint32_t rows_at(const struct node *node)
{
    uint32_t count = 0;
    for (struct peer_info row; cluster_peer_at(node->cluster, count, &row);)
        count++;
    return count;
}

Test(cluster_terms, each_appliance_has_the_table_with_clients_and_lag)
{
    postbag_start_alone(1);
    fleet->bus.most_bytes = 512; /* so that it takes several messages */
    for (int i = 1; i < FLEET_NODES; i++) {
        struct node *edge = fleet_add(fleet, ROLE_EDGE);
        edge->config.name = memset(calloc(1, MAX_NAME_BYTES + 1), '0' + i, MAX_NAME_BYTES);
        node_start(edge);
        free((char *)edge->config.name);
    }
    struct node *slow = &fleet->nodes[2], *last = &fleet->nodes[FLEET_NODES - 1];
    publish_bulletin(10);
    WITHIN_MS(200, rows_at(last) == FLEET_NODES);
    cluster_progress(slow->cluster)->clients = 77;
    cluster_progress(last->cluster)->is_draining = true;
    publish_bulletin(10);
    run_ms(200);
    node_freeze(slow, true);
    for (int i = 0; i < 20; i++) {
        publish_bulletin(10);
        run_ms(100);
    }
    WITHIN_MS(600, row_at(last, 2).lag_frames == 20);

    struct peer_info row = row_at(last, 2);
    cr_assert(row.role == ROLE_EDGE && row.state == PEER_SILENT && row.name[63] == '2');
    cr_assert(row.clients == 77 && row.frame == 2);
    cr_assert(address_equal(&row.public_address, &slow->rig->address));
    cr_assert(row.lag_us >= 1900 * US_PER_MS && row.lag_us <= 2600 * US_PER_MS);
    cr_assert_geq(row.silent_us, row.lag_us);
    cr_assert(row_at(last, 0).role == ROLE_ORIGIN && row_at(last, 0).frame == 22);
    cr_assert(row_at(last, 1).state == PEER_SERVING && row_at(last, 1).lag_us < 5 * US_PER_MS);
    cr_assert_eq(row_at(origin, FLEET_NODES - 1).state, PEER_DRAINING);

    node_stop(&fleet->nodes[1]);
    WITHIN_MS(10, rows_at(last) == FLEET_NODES - 1);
    EXPECT_NEWS(origin, "it has stopped");
}

Test(cluster_terms, a_silent_edge_is_parted_and_may_come_back)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    node_freeze(edge, true);
    run_ms(19800);
    cr_assert(term_is_silent(term_down(edge)));
    WITHIN_MS(400, !term_down(edge));
    EXPECT_NEWS(origin, "edge1: it was silent for longer than edge_timeout_s");

    edge->port->is_down = true; /* so it loses the news */
    node_freeze(edge, false);
    run_ms(1);
    edge->port->is_down = false;
    WITHIN_MS(500, bag_of(edge)->reunions == 1);
    cr_assert(bag_of(edge)->partings == 1 && bag_of(origin)->meetings == 2);
}

Test(cluster_terms, an_edge_that_cannot_hear_is_parted_too)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    edge->port->is_deaf = true;
    post_letter(edge, term_up(edge), 10);
    WITHIN_MS(21000, !term_down(edge));
}

Test(cluster_terms, neither_an_outage_nor_a_frozen_origin_counts_against_an_edge)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    origin->port->is_down = true;
    run_ms(21000);
    cr_assert(state_at(edge) == PEER_SEEKING && row_at(edge, 0).state == PEER_SILENT);
    origin->port->is_down = false;
    WITHIN_MS(200, state_at(edge) == PEER_SERVING);

    node_freeze(origin, true);
    edge->port->is_mute = true;
    run_ms(21000);
    node_freeze(origin, false);
    run_ms(200);
    cr_assert_eq(bag_of(origin)->partings + bag_of(edge)->partings, 0);
}

Test(cluster_terms, an_edge_turns_to_a_new_origin)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    publish_bulletin(10);
    fleet_settle(fleet);
    node_kill(origin);
    node_start(origin);
    WITHIN_MS(700, bag_of(edge)->meetings == 2);
    cr_assert_eq(cluster_progress(edge->cluster)->frame, 0);

    node_stop(origin);
    node_start(origin);
    WITHIN_MS(10, bag_of(edge)->meetings == 3);
    cr_assert(bag_of(edge)->reunions == 0 && bag_of(edge)->partings == 2);
}

Test(cluster_terms, a_newer_edge_displaces_one_of_its_name_for_good)
{
    for (int is_deaf = 0; is_deaf < 2; is_deaf++) {
        if (is_deaf)
            postbag_stop();
        postbag_start(1, 1);
        struct node *older = &fleet->nodes[1], *newer = fleet_add(fleet, ROLE_EDGE);
        newer->config.name = older->name;
        older->port->is_deaf = is_deaf;
        node_start(newer);
        WITHIN_MS(200, term_up(newer));
        older->port->is_deaf = false;
        WITHIN_MS(1500, state_at(older) == PEER_OUT);
        EXPECT_NEWS(older, "give each edge a name of its own");
        run_ms(2000);
        cr_assert(bag_of(origin)->meetings == 2 && bag_of(newer)->partings == 0);
        cr_assert_eq(older->reports[NEWS_FATAL], 0);
        cr_assert_eq(rig_await(rig_dial(older->rig, 7)), THRONG_DISCONNECT_DRAINED);
    }
}

Test(cluster_terms, a_dead_edges_late_hello_does_not_keep_its_successor_out)
{
    postbag_start_alone(1);
    struct node *edge = fleet_add(fleet, ROLE_EDGE);
    node_start(edge);
    WITHIN_MS(200, edge->port->messages_out);
    node_freeze(origin, true);
    node_kill(edge);
    node_start(edge);
    run_ms(1000);
    node_freeze(origin, false);
    WITHIN_MS(1500, term_up(edge));
}

Test(cluster_terms, a_second_origin_yields_and_no_edge_heeds_it)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1], *second = fleet_add(fleet, ROLE_ORIGIN);
    second->port->is_deaf = true;
    node_start(second);
    run_ms(900);
    second->port->is_deaf = false;
    WITHIN_MS(200, state_at(second) == PEER_OUT);
    cr_assert_eq(second->reports[NEWS_FATAL], 1);
    EXPECT_NEWS(second, "the cluster test has an origin already, named origin:");
    run_ms(2000);
    cr_assert(state_at(origin) == PEER_SERVING && bag_of(edge)->partings == 0);
}

Test(cluster_terms, of_two_origins_that_start_together_one_stays)
{
    postbag_start_alone(1);
    struct node *twin = fleet_add(fleet, ROLE_ORIGIN), *edge = fleet_add(fleet, ROLE_EDGE);
    node_start(twin);
    node_start(edge);
    run_ms(3000);
    cr_assert_eq(origin->reports[NEWS_FATAL] + twin->reports[NEWS_FATAL], 1);
    cr_assert_eq(state_at(edge), PEER_SERVING);
}

Test(cluster_terms, an_edge_with_another_model_is_told_the_setting)
{
    postbag_start_alone(1);
    struct node *edge = fleet_add(fleet, ROLE_EDGE);
    edge->rig->options.model.tick_hz = 60;
    node_start(edge);
    WITHIN_MS(200, edge->reports[NEWS_FATAL]);
    EXPECT_NEWS(edge, "tick_hz is 60 at the edge and 30 at the origin");
    EXPECT_NEWS(origin, "refused the edge edge1: tick_hz");

    node_kill(edge);
    edge->rig->options.model = origin->rig->options.model;
    edge->rig->options.model.await_admission = true;
    node_start(edge);
    WITHIN_MS(200, state_at(edge) == PEER_OUT);
    EXPECT_NEWS(edge, "await_admission is 1 at the edge");
    cr_assert_eq(bag_of(origin)->meetings, 0);
}

Test(cluster_terms, the_origin_warns_of_an_edge_with_room_for_fewer_actors)
{
    postbag_start(1, 1);
    cr_assert_eq(origin->reports[NEWS_TROUBLE], 0, "%s", origin->news);
    struct node *edge = fleet_add(fleet, ROLE_EDGE);
    edge->rig->options.capacity.actors = 16;
    node_start(edge);
    WITHIN_MS(200, bag_of(origin)->meetings == 2);
    cr_assert_eq(origin->reports[NEWS_TROUBLE], 1, "%s", origin->news);
    EXPECT_NEWS(origin, "raise its max_actors from 16");
}

Test(cluster_terms, a_bus_that_takes_too_little_and_another_version_are_reported_once)
{
    postbag_start_alone(1);
    fleet->bus.most_bytes = 300;
    run_ms(500);
    EXPECT_NEWS(origin, "raise the NATS server's max_payload");
    for (int i = 0; i < 3; i++)
        cluster_receive(origin->cluster, (const uint8_t *)"\x09\x01sometime", 10, origin->rig->now);
    EXPECT_NEWS(origin, "has version 9 of the cluster's format");
    cr_assert_eq(origin->reports[NEWS_TROUBLE], 2);
    cr_assert_eq(cluster_status(origin->cluster).malformed, 3);
}
