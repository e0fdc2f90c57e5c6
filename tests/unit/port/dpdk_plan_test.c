#include "dataplane/port/dpdk_plan.h"
#include "tests/unit/port/helpers.h"
#include "tests/unit/port/nics.h"

static struct dpdk_options options;
static struct throng_error error;

static void set_up(void)
{
    options = (struct dpdk_options){.checksum_offload = true, .station = appliance_config()};
}

static struct dpdk_plan plan_for(const struct rte_eth_dev_info *info, uint32_t shards)
{
    struct dpdk_plan plan;
    options.shards = shards;
    cr_assert(dpdk_plan(&options, info, &plan, &error), "%s", error.message);
    return plan;
}

TestSuite(dpdk_plan, .init = set_up);

Test(dpdk_plan, for_four_shards_suits_each_nic)
{
    static const struct {
        const struct rte_eth_dev_info *info;
        uint16_t queues, tx_descriptors;
        uint64_t hash;
        bool offloads, steering;
    } cases[] = {
        {&I40E, 4, 4096, I40E_IP_HASH | UDP_HASH, true, false},
        {&ICE, 4, 4096, ICE_IP_HASH | UDP_HASH, true, false},
        {&ICE_IN_SAFE_MODE, 4, 4096, 0, false, true},
        {&MLX5, 4, 4096, RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP, true, false},
        {&ENA, 4, 1024, UDP_HASH, true, false},
        {&E1000, 1, 4096, 0, true, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct dpdk_plan plan = plan_for(cases[i].info, 4);
        cr_expect(plan.queues == cases[i].queues && plan.rx_descriptors == 2048 &&
                      plan.tx_descriptors == cases[i].tx_descriptors,
                  "the rings of case %zu", i);
        cr_expect(plan.rss_hash == cases[i].hash && plan.needs_steering == cases[i].steering,
                  "the spreading of case %zu", i);
        cr_expect(plan.rx_offloads == cases[i].offloads * RTE_ETH_RX_OFFLOAD_UDP_CKSUM &&
                      plan.tx_offloads == cases[i].offloads * RTE_ETH_TX_OFFLOAD_UDP_CKSUM,
                  "the offloads of case %zu", i);
        cr_expect_not(plan.is_virtual || plan.keeps_buffers || plan.kernel_link);
    }
}

Test(dpdk_plan, for_one_shard_neither_hashes_nor_steers)
{
    struct dpdk_plan plan = plan_for(&I40E, 1);
    cr_assert(!plan.rss_hash && !plan.needs_steering);
}

Test(dpdk_plan, steers_where_rss_would_leave_shards_out_or_be_uneven)
{
    struct dpdk_plan plan = plan_for(&ENA, 9);
    cr_assert(plan.queues == 8 && plan.rss_hash && plan.needs_steering);

    struct rte_eth_dev_info info = ENA;
    info.max_rx_queues = info.max_tx_queues = 32;
    cr_assert_not(plan_for(&info, 15).needs_steering, "8 or 9 entries each");
    cr_assert(plan_for(&info, 24).needs_steering, "5 or 6");
    cr_assert_not(plan_for(&info, 32).needs_steering, "4");

    info.flow_type_rss_offloads = RTE_ETH_RSS_IP | RTE_ETH_RSS_NONFRAG_IPV4_UDP;
    cr_assert(plan_for(&info, 4).needs_steering, "IPv6's ports are not hashed");
    options.station.addresses[1] = (struct address){0};
    cr_assert_not(plan_for(&info, 4).needs_steering);
}

Test(dpdk_plan, keeps_rings_within_their_limits_and_the_pool_above_them)
{
    struct rte_eth_dev_info info = {
        .driver_name = "odd",
        NIC_QUEUES(1),
        .rx_desc_lim.nb_max = 1000,
        .tx_desc_lim = {.nb_max = 9600, .nb_min = 5000, .nb_align = 96}};
    struct dpdk_plan plan = plan_for(&info, 1);
    cr_assert(plan.rx_descriptors == 512 && plan.tx_descriptors == 5088);
    cr_assert_gt(plan.pool_mbufs, 512 + 5088 + DPDK_BACKLOG_PACKETS + DPDK_CACHE_MBUFS);
    cr_assert_eq(plan_for(&info, 2).pool_mbufs, plan.pool_mbufs + DPDK_RELAY_PACKETS);
}

Test(dpdk_plan, leaves_checksums_to_software_when_told_to)
{
    options.checksum_offload = false;
    struct dpdk_plan plan = plan_for(&MLX5, 2);
    cr_assert(!plan.rx_offloads && !plan.tx_offloads && plan.rss_hash);
}

Test(dpdk_plan, does_not_believe_a_virtual_device)
{
    struct rte_eth_dev_info info = MLX5;
    info.driver_name = "net_tap";
    struct dpdk_plan plan = plan_for(&info, 3);
    cr_assert(plan.is_virtual && plan.needs_steering);
    cr_assert(!plan.rss_hash && !plan.rx_offloads && !plan.tx_offloads);
}

Test(dpdk_plan, refuses_queues_that_the_kernel_would_fill_and_no_shard_read)
{
    struct rte_eth_dev_info info = {.driver_name = "net_af_packet", NIC_QUEUES(3)};
    cr_assert(plan_for(&info, 3).kernel_link);
    options.shards = 2;
    cr_assert_not(dpdk_plan(&options, &info, &(struct dpdk_plan){0}, &error));
    ASSERT_MENTIONS(error, "give it qpairs=2");
}
