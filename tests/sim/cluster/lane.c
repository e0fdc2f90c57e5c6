/* Letters and bulletins, over a bus that fails. The office checks each that arrives. */
#include "tests/sim/cluster/postbag.h"

#include "control/cluster/lane.h"

TestSuite(cluster_lane, .fini = postbag_stop);

static bool is_all_read(const struct node *edge)
{
    struct term *up = term_up(edge), *down = term_down(edge);
    return up && down && !term_waiting_bytes(up) && !term_waiting_bytes(down) &&
           bag_of(edge)->read[0] == bag_of(origin)->posted[term_index(down)] &&
           bag_of(edge)->posted[0] == bag_of(origin)->read[term_index(down)];
}

Test(cluster_lane, a_sound_bus_carries_each_byte_once)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    fleet->bus.delay_ms = 30; /* far longer than a sender waits before it asks */
    post_letter(origin, term_down(edge), 5 << 20);
    post_letter(edge, term_up(edge), 0);
    WITHIN_MS(1500, is_all_read(edge));
    cr_assert_eq(cluster_status(origin->cluster).resent_bytes, 0);
    cr_assert_lt(edge->port->bytes_in, (5 << 20) + 20000);
}

Test(cluster_lane, a_lost_last_letter_and_a_lost_ack_are_made_good)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    run_ms(10);
    edge->port->lose_next = 1;
    post_letter(origin, term_down(edge), 100);
    WITHIN_MS(30, is_all_read(edge));
    uint64_t resent = cluster_status(origin->cluster).resent_bytes;
    cr_assert(resent > 100 && resent < 200);

    origin->port->lose_next = 1;
    post_letter(origin, term_down(edge), 100);
    WITHIN_MS(30, is_all_read(edge));
    cr_assert_eq(cluster_status(origin->cluster).resent_bytes, resent);
}

Test(cluster_lane, a_frozen_edge_is_sent_one_window)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    node_freeze(edge, true);
    post_letter(origin, term_down(edge), 2 << 20);
    run_ms(10000);
    cr_assert_lt(edge->port->bytes_in, FIRST_WINDOW_BYTES + 10000);
    node_freeze(edge, false);
    WITHIN_MS(200, is_all_read(edge));
    cr_assert_eq(cluster_status(origin->cluster).resent_bytes, 0);
}

Test(cluster_lane, a_consumer_that_is_cut_at_a_small_backlog_gets_a_long_letter)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    fleet->bus.most_pending_bytes = 16 << 10;
    post_letter(origin, term_down(edge), 1 << 20);
    WITHIN_MS(3000, is_all_read(edge));
    cr_assert_gt(edge->port->cuts, 0);
    cr_assert_lt(cluster_status(origin->cluster).resent_bytes, 1 << 20);
}

Test(cluster_lane, a_malformed_letter_ends_the_term_and_none_after_it_is_read)
{
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    struct term *term = term_down(edge);
    post_letter(origin, term, 10);
    term_post(term, term_begin_letter(term, 33, 0));
    post_letter(origin, term, 10);
    WITHIN_MS(10, bag_of(edge)->partings);
    cr_assert(bag_of(edge)->read[0] == 1 && cluster_status(edge->cluster).malformed == 1);
    WITHIN_MS(200, bag_of(edge)->reunions);
    EXPECT_NEWS(origin, "a letter of type 33 is malformed");
}

Test(cluster_lane, a_bulletin_is_published_once_and_a_lost_last_one_shows)
{
    postbag_start(1, 2);
    struct node *lucky = &fleet->nodes[1], *unlucky = &fleet->nodes[2];
    fleet->bus.most_bytes = 1024;
    run_ms(10);
    uint64_t messages = origin->port->messages_out;
    publish_bulletin(10000);
    cr_assert_eq(origin->port->messages_out - messages, 10);
    cr_assert_eq(cluster_status(origin->cluster).frame_bytes, 10008 + 10 * 12);
    fleet_settle(fleet);

    unlucky->port->lose_next = 1;
    publish_bulletin(0);
    WITHIN_MS(110, bag_of(unlucky)->misses);
    cr_assert(bag_of(lucky)->bulletins == 2 && !bag_of(lucky)->misses);

    origin->port->is_down = true;
    publish_bulletin(0);
    origin->port->is_down = false;
    WITHIN_MS(110, cluster_status(lucky->cluster).gaps == 1);
}

/* Seeded -------------------------------------------------------------------------------------- */

static uint32_t pick(uint32_t count)
{
    return rig_pick(origin->rig, count);
}

static void change_weather(void)
{
    struct node *node = &fleet->nodes[pick(fleet->node_count)];
    fleet->bus.loss = (double[]){0, 0.02, 0.3}[pick(3)];
    fleet->bus.most_bytes = (size_t)512 << pick(9);
    fleet->bus.most_pending_bytes = (size_t)8192 << pick(8);
    fleet->bus.delay_ms = pick(20);
    fleet->bus.is_down = !pick(10);
    node->port->is_deaf = !pick(8);
    node->port->is_mute = !pick(8);
    if (!pick(20)) {
        (pick(2) ? node_kill : node_stop)(node);
        node_start(node);
    }
    node_freeze(node, !pick(6));
    if (!pick(20) && cluster_term_at(node->cluster, 0))
        term_dismiss(cluster_term_at(node->cluster, 0), "a whim");
}

static void calm(void)
{
    fleet->bus.loss = 0;
    fleet->bus.is_down = false;
    for (struct node *node = origin; node < origin + fleet->node_count; node++) {
        node->port->is_deaf = node->port->is_mute = false;
        node_freeze(node, false);
    }
}

Test(cluster_lane, all_arrives_once_and_in_order_in_any_weather)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        if (seed > 1)
            postbag_stop();
        postbag_start(seed, 2);
        origin->config.edge_timeout_us = US_PER_S; /* in its later lives */
        for (int step = 0; step < 600; step++) {
            struct node *edge = &fleet->nodes[1 + pick(2)];
            if (!pick(10))
                change_weather();
            if (term_up(edge))
                post_letter(edge, term_up(edge), pick(2 << pick(14)));
            if (term_down(edge))
                post_letter(origin, term_down(edge), pick(2 << pick(14)));
            publish_bulletin(pick(2 << pick(12)));
            run_ms(10);
        }
        calm();
        run_ms(1500);
        WITHIN_MS(20000, is_all_read(&fleet->nodes[1]) && is_all_read(&fleet->nodes[2]));
        publish_bulletin(0);
        fleet_settle(fleet);
        for (struct node *node = origin; node < origin + fleet->node_count; node++)
            cr_assert_eq(cluster_status(node->cluster).malformed, 0);
    }
}
