/* The DPDK port on a net_ring device, whose other end the test holds. */
#define APPLIANCE_MAC SIX_ZEROS /* a ring has no other */

#include "dataplane/net/frame.h"
#include "dataplane/port/dpdk.h"
#include "dataplane/port/eal.h"
#include "dataplane/port/stall.h"
#include "protocol/base/random.h"
#include "tests/unit/port/helpers.h"
#include "tests/unit/port/samples.h"

#include <rte_eth_ring.h>
#include <rte_ethdev.h>

enum {
    WIRE_PACKETS = 45, /* not a multiple of a burst, so that one is taken in part */
    NUMBERED_BYTES = FRAME_HEADER_BYTES + sizeof(uint32_t),
};

static struct rte_ring *wire_in, *wire_out;
static struct dpdk_device *device;
static struct rte_mempool *pool;
static struct port *port;
static struct datagram datagrams[PORT_BURST];
static uint32_t numbers_sent, numbers_taken;

static void set_up(void)
{
    struct throng_error error;
    cr_assert(eal_start(&(struct eal_options){.lcore_count = 1}, &error), "%s", error.message);
    wire_in = rte_ring_create("in", WIRE_PACKETS, SOCKET_ID_ANY, RING_F_EXACT_SZ);
    wire_out = rte_ring_create("out", WIRE_PACKETS, SOCKET_ID_ANY, RING_F_EXACT_SZ);
    cr_assert_geq(rte_eth_from_rings("test", &wire_in, 1, &wire_out, 1, SOCKET_ID_ANY), 0);
    device = dpdk_device_open(
        &(struct dpdk_options){"net_ring_test", 1, .station = appliance_config()}, &error);
    cr_assert(device, "%s", error.message);
    pool = dpdk_device_pool(device, 0);
    port = dpdk_port_open(device, 0, &error);
    cr_assert(port, "%s", error.message);
}

static struct rte_mbuf *take(void)
{
    void *mbuf;
    return rte_ring_dequeue(wire_out, &mbuf) == 0 ? mbuf : NULL;
}

/* Every test ends here, because Criterion does not fail a test for its teardown. */
static void close_with_every_mbuf_returned(void)
{
    port->ops->close(port);
    while (!rte_ring_empty(wire_out))
        rte_pktmbuf_free(take());
    cr_assert_eq(rte_mempool_in_use_count(pool), 0);
    dpdk_device_close(device);
    eal_stop();
}

static struct rte_mbuf *mbuf_of(const uint8_t *frame, size_t size)
{
    struct rte_mbuf *mbuf = rte_pktmbuf_alloc(pool);
    memcpy(rte_pktmbuf_append(mbuf, size), frame, size);
    return mbuf;
}

static void arrive(struct rte_mbuf *mbuf)
{
    cr_assert_eq(rte_ring_enqueue(wire_in, mbuf), 0);
}

static void expect_on_wire(const uint8_t *frame, size_t size)
{
    struct rte_mbuf *mbuf = take();
    cr_assert(mbuf && mbuf->pkt_len == size && mbuf->data_len == size);
    cr_assert_arr_eq(rte_pktmbuf_mtod(mbuf, void *), frame, size);
    rte_pktmbuf_free(mbuf);
}

static void send_numbers_until_refused(void)
{
    while (try_send(port, &PLAYER, &numbers_sent, sizeof numbers_sent))
        numbers_sent++;
}

static void take_numbers_in_order(uint32_t most)
{
    for (; most && !rte_ring_empty(wire_out); most--) {
        struct rte_mbuf *mbuf = take();
        const uint8_t *frame = rte_pktmbuf_mtod(mbuf, uint8_t *);
        cr_assert_eq(load_uint(frame + FRAME_HEADER_BYTES, 4), numbers_taken++);
        rte_pktmbuf_free(mbuf);
    }
}

TestSuite(dpdk_port, .init = set_up, .timeout = 120);

Test(dpdk_port, answers_a_datagram_at_the_mac_that_it_came_from)
{
    arrive(mbuf_of(BYTES(HELLO_IN)));
    cr_assert_eq(port->ops->receive(port, datagrams), 1);
    cr_assert(try_send(port, &datagrams[0].from, datagrams[0].data, datagrams[0].size));
    cr_assert(port->ops->flush(port, 0));
    expect_on_wire(BYTES(HELLO_OUT));
    cr_assert_eq(counted(port, COUNTER_RX_BYTES), wire_bytes(&PLAYER.address, 5));
    cr_assert_eq(counted(port, COUNTER_TX_BYTES), wire_bytes(&PLAYER.address, 5));
    close_with_every_mbuf_returned();
}

Test(dpdk_port, answers_arp_and_leaves_a_reserved_buffer_alone)
{
    uint8_t *room = port->ops->reserve(port);
    memcpy(room, BYTES("hello"));
    arrive(mbuf_of(BYTES(WHO_HAS_APPLIANCE)));
    cr_assert_eq(port->ops->receive(port, datagrams), 0);
    expect_on_wire(BYTES(APPLIANCE_IS_AT));
    cr_assert_eq(counted(port, COUNTER_ARP_HANDLED), 1);

    cr_assert_eq(port->ops->reserve(port), room);
    port->ops->send(port, &PLAYER, 5);
    cr_assert(port->ops->flush(port, 0));
    expect_on_wire(BYTES(HELLO_OUT));
    close_with_every_mbuf_returned();
}

Test(dpdk_port, drops_chains_and_frames_whose_vlan_tag_was_stripped)
{
    struct rte_mbuf *chain = mbuf_of(BYTES(HELLO_IN));
    struct rte_mbuf *tagged = mbuf_of(BYTES(HELLO_IN));
    rte_pktmbuf_chain(chain, mbuf_of(BYTES("more")));
    tagged->ol_flags |= RTE_MBUF_F_RX_VLAN_STRIPPED;
    tagged->vlan_tci = 5;
    arrive(chain);
    arrive(tagged);
    cr_assert_eq(port->ops->receive(port, datagrams), 0);
    cr_assert_eq(counted(port, COUNTER_DROP_CHAINED), 1);
    cr_assert_eq(counted(port, COUNTER_DROP_VLAN), 1);
    close_with_every_mbuf_returned();
}

Test(dpdk_port, loses_nothing_to_a_device_that_is_slow_but_moving)
{
    uint64_t now_us = 0;
    for (int round = 0; round < 100; round++, now_us += 2 * STALL_LIMIT_US) {
        send_numbers_until_refused();
        take_numbers_in_order(7);
        cr_assert_not(port->ops->flush(port, now_us));
        cr_assert_eq(counted(port, COUNTER_TX_PACKETS), numbers_taken + WIRE_PACKETS);
        cr_assert_eq(counted(port, COUNTER_TX_BYTES),
                     (numbers_taken + WIRE_PACKETS) * NUMBERED_BYTES);
    }
    do
        take_numbers_in_order(WIRE_PACKETS);
    while (!port->ops->flush(port, now_us) || !rte_ring_empty(wire_out));
    cr_assert_eq(numbers_taken, numbers_sent);
    cr_assert_eq(counted(port, COUNTER_TX_ABANDONED), 0);
    close_with_every_mbuf_returned();
}

Test(dpdk_port, abandons_its_backlog_once_the_device_has_stalled_and_then_recovers)
{
    send_numbers_until_refused();
    cr_assert_not(port->ops->flush(port, US_PER_S));
    cr_assert_not(port->ops->flush(port, US_PER_S + STALL_LIMIT_US - 1));
    cr_assert_eq(counted(port, COUNTER_TX_ABANDONED), 0);
    cr_assert(port->ops->flush(port, US_PER_S + STALL_LIMIT_US));
    cr_assert_eq(counted(port, COUNTER_TX_ABANDONED), numbers_sent - WIRE_PACKETS);

    take_numbers_in_order(WIRE_PACKETS);
    cr_assert(try_send(port, &PLAYER, BYTES("hello")));
    cr_assert(port->ops->flush(port, 2 * US_PER_S));
    expect_on_wire(BYTES(HELLO_OUT));
    close_with_every_mbuf_returned();
}

Test(dpdk_port, keeps_a_bounded_room_for_arp_while_the_device_is_behind)
{
    send_numbers_until_refused();
    for (int i = 0; i < 100; i++) {
        arrive(mbuf_of(BYTES(WHO_HAS_APPLIANCE)));
        port->ops->receive(port, datagrams);
    }
    cr_assert_gt(counted(port, COUNTER_ARP_HANDLED), 0);
    cr_assert_gt(counted(port, COUNTER_DROP_ANSWER_BUSY), 0);
    cr_assert_eq(counted(port, COUNTER_ARP_HANDLED) + counted(port, COUNTER_DROP_ANSWER_BUSY), 100);
    close_with_every_mbuf_returned();
}

Test(dpdk_port, lends_nothing_while_its_pool_is_empty)
{
    struct rte_mbuf *hoard = rte_pktmbuf_alloc(pool);
    for (struct rte_mbuf *last = hoard; (last->next = rte_pktmbuf_alloc(pool)); last = last->next)
        hoard->nb_segs++;
    cr_assert_null(port->ops->reserve(port));
    rte_pktmbuf_free(hoard);
    cr_assert_not_null(port->ops->reserve(port));
    close_with_every_mbuf_returned();
}

Test(dpdk_port, accounts_for_every_frame_of_garbage)
{
    struct random random = random_from_number(4);
    uint64_t handed_on = 0;
    for (int burst = 0; burst < 500; burst++) {
        for (int i = 0; i < PORT_BURST; i++) {
            struct rte_mbuf *mbuf =
                i % 4 ? mbuf_of(BYTES(HELLO_IN)) : mbuf_of(BYTES(WHO_HAS_APPLIANCE));
            uint8_t dice[2];
            random_fill(&random, dice, sizeof dice);
            rte_pktmbuf_mtod(mbuf, uint8_t *)[dice[0] % 64] = dice[1];
            arrive(mbuf);
        }
        handed_on += port->ops->receive(port, datagrams);
    }
    cr_assert(handed_on && counted_drops(port));
    cr_assert_eq(counted(port, COUNTER_RX_PACKETS), 500 * PORT_BURST);
    cr_assert_eq(handed_on + counted(port, COUNTER_ARP_HANDLED) + counted_drops(port),
                 500 * PORT_BURST);
    close_with_every_mbuf_returned();
}
