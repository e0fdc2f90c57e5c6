/* The device and its ports on NICs of several kinds. */
#include "tests/unit/port/fake_nic.h"
#include "tests/unit/port/neighbours.h"

#include <rte_timer.h>

static struct datagram datagrams[PORT_BURST];
static struct dpdk_link state;
static struct throng_error error;

static void open_as(const struct rte_eth_dev_info *info, uint32_t shards)
{
    nic.info = info;
    fake_open(fake_options(shards));
}

static size_t receive(uint32_t shard)
{
    return nic.ports[shard]->ops->receive(nic.ports[shard], datagrams);
}

static bool flush(uint32_t shard, uint64_t now_us)
{
    return nic.ports[shard]->ops->flush(nic.ports[shard], now_us);
}

static void say_hello(uint32_t shard, const struct peer *to)
{
    cr_assert(try_send(nic.ports[shard], to, BYTES("hello")));
    flush(shard, 0);
}

static void expect_hellos_in_both_families(void)
{
    say_hello(0, &PLAYER);
    expect_on_wire(0, BYTES(HELLO_OUT));
    say_hello(0, &PLAYER6);
    expect_on_wire(0, BYTES(HELLO6_OUT));
}

static void expect_tagged(const uint8_t *frame, size_t size)
{
    uint8_t tagged[128];
    memcpy(mempcpy(mempcpy(tagged, frame, 12), "\x81\0\x01\x23", 4), frame + 12, size - 12);
    expect_on_wire(0, tagged, size + 4);
}

TestSuite(dpdk_nic, .timeout = 120);

Test(dpdk_nic, finishes_the_checksums_that_are_left_to_it)
{
    open_as(&I40E, 1);
    expect_hellos_in_both_families();
    cr_assert_eq(nic.offloaded, 2);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, that_refuses_to_for_a_family_gets_those_from_software)
{
    nic.refuses_ipv6_offload = true;
    open_as(&ENA, 1);
    expect_hellos_in_both_families();
    cr_assert_eq(nic.offloaded, 1);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, without_offloads_gets_them_all_from_software)
{
    open_as(&ICE_IN_SAFE_MODE, 1);
    expect_hellos_in_both_families();
    cr_assert_eq(nic.offloaded, 0);
    cr_assert_eq(fake_close(), 0);
}

static size_t passes_when_said_to_be(uint64_t verdict, bool intact)
{
    struct rte_mbuf *mbuf = mbuf_of(BYTES(HELLO_IN));
    rte_pktmbuf_mtod(mbuf, uint8_t *)[FRAME_HEADER_BYTES] ^= !intact;
    mbuf->ol_flags = verdict;
    arrive(mbuf);
    return receive(0);
}

Test(dpdk_nic, is_believed_only_when_it_says_that_a_checksum_is_good)
{
    open_as(&MLX5, 1);
    cr_assert_eq(nic.conf.rxmode.offloads, RTE_ETH_RX_OFFLOAD_UDP_CKSUM);
    cr_assert(passes_when_said_to_be(RTE_MBUF_F_RX_L4_CKSUM_GOOD, false));
    cr_assert(passes_when_said_to_be(RTE_MBUF_F_RX_L4_CKSUM_NONE, false));
    cr_assert_not(passes_when_said_to_be(RTE_MBUF_F_RX_L4_CKSUM_UNKNOWN, false));
    cr_assert_not(passes_when_said_to_be(RTE_MBUF_F_RX_L4_CKSUM_BAD, false));
    cr_assert(passes_when_said_to_be(RTE_MBUF_F_RX_L4_CKSUM_BAD, true));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, on_a_vlan_gets_tagged_frames_and_finds_their_checksums)
{
    struct dpdk_options options = fake_options(1);
    options.station.vlan = 0x123;
    nic.info = &ICE;
    fake_open(options);
    say_hello(0, &PLAYER);
    expect_tagged(BYTES(HELLO_OUT));
    say_hello(0, &PLAYER6);
    expect_tagged(BYTES(HELLO6_OUT));

    struct rte_mbuf *ping = mbuf_of(BYTES(PING6));
    ping->ol_flags = RTE_MBUF_F_RX_VLAN | RTE_MBUF_F_RX_VLAN_STRIPPED;
    ping->vlan_tci = 0x123;
    arrive(ping);
    receive(0);
    expect_tagged(BYTES(PONG6));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, with_rss_and_a_filter_is_given_the_hash_and_our_groups)
{
    nic.has_multicast_list = true;
    open_as(&MLX5, 3);
    cr_assert_eq(nic.conf.rxmode.mq_mode, RTE_ETH_MQ_RX_RSS);
    cr_assert_eq(nic.conf.rx_adv_conf.rss_conf.rss_hf, RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP);
    cr_assert_not(nic.ports[2]->needs_steering || nic.takes_all_multicast);
    cr_assert_arr_eq(nic.groups, "\x33\x33\0\0\0\x01\x33\x33\xff\x0a\x0b\x0c", sizeof nic.groups);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, that_refuses_the_hash_and_has_no_filter_serves_all_the_same)
{
    nic.refuses_rss = true;
    nic.allmulticast_result = -ENOTSUP;
    open_as(&ENA, 2);
    cr_assert(nic.ports[1]->needs_steering);
    say_hello(1, &PLAYER);
    expect_on_wire(1, BYTES(HELLO_OUT));
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, tells_every_shard_of_the_gateway_through_its_first_queue)
{
    struct dpdk_options options = fake_options(2);
    options.station.gateways[0] = (struct address){GATEWAY_IP, 0, ADDRESS_IPV4};
    nic.info = &I40E;
    fake_open(options);
    flush(1, 0);
    flush(0, 0);
    expect_on_wire(0, BYTES(WHO_HAS_GATEWAY));
    arrive(mbuf_of(BYTES(GATEWAY_IS_AT)));
    receive(0);

    uint8_t routed[] = HELLO_OUT;
    memcpy(routed, BYTES(GATEWAY_MAC));
    say_hello(1, &PLAYER);
    expect_on_wire(1, routed, sizeof routed - 1);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, with_one_queue_carries_what_every_shard_sends_in_order)
{
    open_as(&E1000, 3);
    arrive(mbuf_of(BYTES(HELLO_IN)));
    cr_assert(!receive(1) && !receive(2) && receive(0));

    uint32_t sent[3] = {0, 1 << 16, 2 << 16}, taken[3] = {0, 1 << 16, 2 << 16};
    for (uint32_t round = 0; round < 400; round++) {
        uint32_t shard = round % 3;
        while (round < 200 && try_send(nic.ports[shard], &PLAYER, &sent[shard], 4))
            sent[shard]++;
        flush(shard, 0);
        flush(0, 0);
        for (struct rte_mbuf *mbuf; (mbuf = take(0)); rte_pktmbuf_free(mbuf)) {
            uint32_t number = load_uint(rte_pktmbuf_mtod(mbuf, uint8_t *) + FRAME_HEADER_BYTES, 4);
            cr_assert_eq(number, taken[number >> 16]++);
        }
    }
    cr_assert_arr_eq(taken, sent, sizeof sent);
    cr_assert_gt(counted(nic.ports[2], COUNTER_TX_PACKETS), DPDK_RELAY_PACKETS);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, closed_with_a_full_relay_gets_every_buffer_back)
{
    open_as(&E1000, 2);
    while (try_send(nic.ports[1], &PLAYER, BYTES("hello")))
        flush(0, 0);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, closed_with_buffers_astray_counts_them)
{
    open_as(&I40E, 2);
    say_hello(1, &PLAYER);
    cr_assert(take(1) && mbuf_of(BYTES("astray")));
    cr_assert_eq(fake_close(), 2);
}

Test(dpdk_nic, has_its_link_followed_and_is_announced_when_that_comes_up)
{
    open_as(&I40E, 1);
    for (uint64_t now_us = 0; now_us < 2 * US_PER_S; now_us += US_PER_S) {
        nic.link = (struct rte_eth_link){.link_speed = RTE_ETH_SPEED_NUM_25G};
        cr_assert(dpdk_device_tend(nic.device, &state, &error) && !state.up && !state.bits_per_s);
        flush(0, now_us);
        cr_assert_null(take(0));

        nic.link.link_status = RTE_ETH_LINK_UP;
        cr_assert(dpdk_device_tend(nic.device, &state, &error) && state.up);
        cr_assert_eq(state.bits_per_s, 25000000000);
        flush(0, now_us + US_PER_S / 2);
        expect_on_wire(0, BYTES(ANNOUNCEMENT));
        expect_on_wire(0, BYTES(JOINED));
        expect_on_wire(0, BYTES(ANNOUNCEMENT6));
    }
    nic.link.link_speed = RTE_ETH_SPEED_NUM_UNKNOWN;
    cr_assert(dpdk_device_tend(nic.device, &state, &error) && state.up && !state.bits_per_s);
    cr_assert_eq(fake_close(), 0);
}

Test(dpdk_nic, that_is_virtual_has_no_speed)
{
    open_as(NULL, 1);
    cr_assert(dpdk_device_tend(nic.device, &state, &error) && state.up && !state.bits_per_s);
    cr_assert_eq(fake_close(), 0);
}

static void watchdog(struct rte_timer *timer, void *context)
{
    (void)timer, (void)context;
    nic.on_reset(dpdk_device_id(nic.device), RTE_ETH_EVENT_INTR_RESET, nic.reset_context, NULL);
}

Test(dpdk_nic, whose_watchdog_asks_for_a_reset_is_left_alone_until_one_works)
{
    nic.link.link_status = RTE_ETH_LINK_UP;
    nic.reset_result = -EIO;
    open_as(&ENA, 1);
    struct rte_timer timer;
    rte_timer_subsystem_init();
    rte_timer_init(&timer);
    rte_timer_reset(&timer, 0, SINGLE, rte_lcore_id(), watchdog, NULL);
    cr_assert(!dpdk_device_tend(nic.device, &state, &error) && !state.up);
    ASSERT_MENTIONS(error, "cannot reset it");
    say_hello(0, &PLAYER);
    cr_assert_null(take(0));

    nic.reset_result = 0;
    cr_assert(dpdk_device_tend(nic.device, &state, &error) && state.up && state.resets == 1);
    cr_assert(dpdk_device_tend(nic.device, &state, &error) && nic.starts == 2);
    cr_assert(nic.takes_all_multicast);
    flush(0, US_PER_S);
    expect_on_wire(0, BYTES(HELLO_OUT));
    expect_on_wire(0, BYTES(ANNOUNCEMENT));
    cr_assert_eq(fake_close(), 0);
}
