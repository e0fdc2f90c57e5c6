/* The caps on edges and on letters. The other edges are copies of one real HELLO. */
#include <stdio.h>

#include "control/cluster/wire.h"
#include "tests/sim/cluster/postbag.h"

TestSuite(cluster_most, .fini = postbag_stop);

static uint8_t hello[LEAST_MESSAGE_BYTES];
static size_t hello_size;

static void keep_hello(struct bus_port *from, const char *subject, const uint8_t *data, size_t size)
{
    (void)from, (void)subject;
    if (data[1] == MESSAGE_HELLO)
        hello_size = (size_t)(put_bytes(hello, data, size) - hello);
}

static void meet_copies(uint32_t count)
{
    uint8_t *name = memmem(hello, hello_size, "edge1", 5);
    cr_assert(name);
    for (uint32_t i = 1; i <= count; i++) {
        char text[16];
        snprintf(text, sizeof text, "c%04u", i);
        memcpy(name, text, 5);
        put_u64(hello + MESSAGE_HEAD_BYTES - sizeof(uint64_t), i); /* its life */
        cluster_receive(origin->cluster, hello, hello_size, origin->rig->now);
    }
}

static uint32_t rows_at(const struct node *node)
{
    uint32_t count = 0;
    for (struct peer_info row; cluster_peer_at(node->cluster, count, &row);)
        count++;
    return count;
}

Test(cluster_most, the_last_edge_that_fits_is_served_and_the_next_is_refused)
{
    fleet = fleet_start(rig_defaults(), 0);
    origin = fleet->nodes;
    fleet->bus.tap = keep_hello;
    struct node *first = fleet_add(fleet, ROLE_EDGE), *last = fleet_add(fleet, ROLE_EDGE);
    struct node *extra = fleet_add(fleet, ROLE_EDGE);
    node_start(first);
    fleet_settle(fleet);
    meet_copies(MAX_EDGES - 2);
    node_start(last);
    fleet_settle(fleet);
    WITHIN_MS(1000, rows_at(last) == 1 + MAX_EDGES);
    rig_join(last->rig, 7);
    cr_assert_str_eq(world_client_appliance(origin->rig->world, 7), last->name);

    node_start(extra);
    WITHIN_MS(200, extra->reports[NEWS_FATAL]);
    EXPECT_NEWS(extra, "the origin has 256 edges, which is the most: stop one first");
    EXPECT_NEWS(origin, "refused the edge edge3");
    cr_assert_eq(rows_at(origin), 1 + MAX_EDGES);

    node_kill(extra);
    node_stop(first);
    WITHIN_MS(200, rows_at(origin) == MAX_EDGES);
    node_start(extra);
    WITHIN_MS(1000, state_at(extra) == PEER_SERVING);
}

Test(cluster_most, a_term_ends_when_over_1_gib_of_letters_wait_and_the_next_starts_clean)
{
    enum {
        HEAD_BYTES = 4 + 1, /* of a letter: its size and its type */
    };
    postbag_start(1, 1);
    struct node *edge = &fleet->nodes[1];
    node_freeze(edge, true);
    struct term *term = term_down(edge);

    /* Only the first window is ever read, so the rest takes no memory. */
    uint8_t *at = term_begin_letter(term, FIRST_FRAME_LETTER, MAX_POST_BYTES);
    memset(at, 0, 1 << 20);
    term_post(term, at + MAX_POST_BYTES - HEAD_BYTES);
    run_ms(200);
    cr_assert(term_down(edge) && term_waiting_bytes(term) == MAX_POST_BYTES);
    post_letter(origin, term, 0);
    WITHIN_MS(10, !term_down(edge));
    EXPECT_NEWS(origin, "edge1: more than 1 GiB of letters wait");

    node_freeze(edge, false);
    WITHIN_MS(500, bag_of(edge)->reunions == 1 && term_down(edge));
    post_letter(origin, term_down(edge), 10);
    WITHIN_MS(50, bag_of(edge)->read[0] == 1);
}
