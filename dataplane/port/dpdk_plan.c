#include "dataplane/port/dpdk_plan.h"

#include <rte_ethdev.h>

enum {
    /* Powers of two, which ENA demands. */
    RX_DESCRIPTORS = 2048,
    TX_DESCRIPTORS = 4096,
    /* Outside the rings: what a port holds, and two threads' caches, which overfill by half. */
    SPARE_MBUFS = DPDK_BACKLOG_PACKETS + 3 * PORT_BURST + 3 * DPDK_CACHE_MBUFS,
    /* With this many of the RSS table's entries, no queue gets an eighth more than another. */
    EVEN_ENTRIES = 8,
};

/* Drivers with no hardware behind them. What RSS and offloads they claim, they fake or ignore. */
static const struct virtual_driver {
    const char *name;
    const char *queues_argument; /* if it takes over a kernel interface, and fills every queue */
    bool keeps_buffers;
} VIRTUAL_DRIVERS[] = {
    {"net_af_packet", "qpairs", false}, {"net_af_xdp", "queue_count", true},
    {"net_memif", NULL, false},         {"net_null", NULL, false},
    {"net_pcap", NULL, false},          {"net_ring", NULL, false},
    {"net_tap", NULL, false},           {"net_vhost", NULL, false},
};

static const struct virtual_driver *find_virtual(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(VIRTUAL_DRIVERS); i++) {
        if (strcmp(name, VIRTUAL_DRIVERS[i].name) == 0)
            return &VIRTUAL_DRIVERS[i];
    }
    return NULL;
}

static uint16_t fit_ring(uint16_t wanted, const struct rte_eth_desc_lim *limits)
{
    while (limits->nb_max && wanted > limits->nb_max)
        wanted /= 2;
    size_t size = round_up(max_u64(wanted, limits->nb_min), max_u64(limits->nb_align, 1));
    return (uint16_t)(limits->nb_max ? min_u64(size, limits->nb_max) : size);
}

/* With the ports in the hash, clients behind one NAT spread over the shards too. */
static bool spreads_evenly(const struct dpdk_options *options, const struct dpdk_plan *plan,
                           uint16_t table_entries)
{
    for (size_t i = 0; i < STATION_FAMILIES; i++) {
        uint16_t family = options->station.addresses[i].family;
        uint64_t ports =
            family == ADDRESS_IPV6 ? RTE_ETH_RSS_NONFRAG_IPV6_UDP : RTE_ETH_RSS_NONFRAG_IPV4_UDP;
        if (family && !(plan->rss_hash & ports))
            return false;
    }
    return plan->queues == options->shards && table_entries &&
           (table_entries % plan->queues == 0 || table_entries / plan->queues >= EVEN_ENTRIES);
}

static void plan_hardware(const struct dpdk_options *options, const struct rte_eth_dev_info *info,
                          struct dpdk_plan *plan)
{
    if (plan->queues > 1)
        plan->rss_hash = (RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP) & info->flow_type_rss_offloads;
    if (plan->rss_hash)
        plan->needs_steering = !spreads_evenly(options, plan, info->reta_size);
    /* IPv4's header checksum costs less to compute than to ask for. */
    if (options->checksum_offload) {
        plan->rx_offloads = info->rx_offload_capa & RTE_ETH_RX_OFFLOAD_UDP_CKSUM;
        plan->tx_offloads = info->tx_offload_capa & RTE_ETH_TX_OFFLOAD_UDP_CKSUM;
    }
}

bool dpdk_plan(const struct dpdk_options *options, const struct rte_eth_dev_info *info,
               struct dpdk_plan *plan, struct throng_error *error)
{
    const struct virtual_driver *driver = find_virtual(info->driver_name);
    *plan = (struct dpdk_plan){
        .queues = min_u64(min_u64(info->max_rx_queues, info->max_tx_queues), options->shards),
        .rx_descriptors = fit_ring(RX_DESCRIPTORS, &info->rx_desc_lim),
        .tx_descriptors = fit_ring(TX_DESCRIPTORS, &info->tx_desc_lim),
        .needs_steering = options->shards > 1,
        .is_virtual = driver,
        .kernel_link = driver && driver->queues_argument,
        .keeps_buffers = driver && driver->keeps_buffers,
    };
    if (!plan->queues)
        return FAIL(error, THRONG_LIMIT, "it has no queue pair");
    if (driver && driver->queues_argument && info->max_rx_queues > options->shards)
        return FAIL(error, THRONG_INVALID,
                    "no shard would read some of its %u queues: give it %s=%u, or run more shards",
                    info->max_rx_queues, driver->queues_argument, options->shards);
    plan->pool_mbufs = plan->rx_descriptors + plan->tx_descriptors + SPARE_MBUFS +
                       (plan->queues < options->shards ? DPDK_RELAY_PACKETS : 0);
    if (!driver)
        plan_hardware(options, info, plan);
    return true;
}
