/* The DPDK port on a net_ring device, whose other end the test holds. */
#include "dataplane/port/stall.h"
#include "protocol/base/random.h"
#include "tests/unit/port/fake_nic.h"
#include "tests/unit/port/neighbours.h"

enum {
    NUMBERED_BYTES = FRAME_HEADER_BYTES + sizeof(uint32_t),
};

static struct rte_mempool *pool;
static struct port *port;
static struct datagram datagrams[PORT_BURST];
static uint32_t numbers_sent, numbers_taken;

static void set_up(void)
{
    fake_open(fake_options(1));
    pool = dpdk_device_pool(nic.device, 0);
    port = nic.ports[0];
}

static void send_numbers_until_refused(void)
{
    while (try_send(port, &PLAYER, &numbers_sent, sizeof numbers_sent))
        numbers_sent++;
}

static void take_numbers_in_order(uint32_t most)
{
    for (; most && !rte_ring_empty(nic.out[0]); most--) {
        struct rte_mbuf *mbuf = take(0);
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
    expect_on_wire(0, BYTES(HELLO_OUT));
    cr_assert_eq(counted(port, COUNTER_RX_BYTES), wire_bytes(&PLAYER.address, 5));
    cr_assert_eq(counted(port, COUNTER_TX_BYTES), wire_bytes(&PLAYER.address, 5));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_port, answers_each_family_in_kind)
{
    arrive(mbuf_of(BYTES(HELLO6_IN)));
    arrive(mbuf_of(BYTES(HELLO_IN)));
    cr_assert_eq(port->ops->receive(port, datagrams), 2);
    for (size_t i = 0; i < 2; i++)
        cr_assert(try_send(port, &datagrams[i].from, datagrams[i].data, datagrams[i].size));
    cr_assert(port->ops->flush(port, 0));
    expect_on_wire(0, BYTES(HELLO6_OUT));
    expect_on_wire(0, BYTES(HELLO_OUT));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_port, answers_arp_and_leaves_a_reserved_buffer_alone)
{
    uint8_t *room = port->ops->reserve(port);
    memcpy(room, BYTES("hello"));
    arrive(mbuf_of(BYTES(WHO_HAS_APPLIANCE)));
    cr_assert_eq(port->ops->receive(port, datagrams), 0);
    expect_on_wire(0, BYTES(APPLIANCE_IS_AT));
    cr_assert_eq(counted(port, COUNTER_ARP_HANDLED), 1);

    cr_assert_eq(port->ops->reserve(port), room);
    port->ops->send(port, &PLAYER, 5);
    cr_assert(port->ops->flush(port, 0));
    expect_on_wire(0, BYTES(HELLO_OUT));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_port, drops_chains_and_frames_whose_stripped_tag_is_of_another_vlan)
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
    cr_assert_eq(fake_close(), 0);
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
    while (!port->ops->flush(port, now_us) || !rte_ring_empty(nic.out[0]));
    cr_assert_eq(numbers_taken, numbers_sent);
    cr_assert_eq(counted(port, COUNTER_TX_ABANDONED), 0);
    cr_assert_eq(fake_close(), 0);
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
    expect_on_wire(0, BYTES(HELLO_OUT));
    cr_assert_eq(fake_close(), 0);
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
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_port, lends_nothing_while_its_pool_is_empty)
{
    struct rte_mbuf *hoard = rte_pktmbuf_alloc(pool);
    for (struct rte_mbuf *last = hoard; (last->next = rte_pktmbuf_alloc(pool)); last = last->next)
        hoard->nb_segs++;
    cr_assert_null(port->ops->reserve(port));
    rte_pktmbuf_free(hoard);
    cr_assert_not_null(port->ops->reserve(port));
    cr_assert_eq(fake_close(), 0);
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
    cr_assert_eq(fake_close(), 0);
}
