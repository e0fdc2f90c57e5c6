/*
 * What DPDK 22.11's drivers report, as far as the set-up reads it. Where the hardware decides, as
 * it does the number of queues, the value is one that is possible.
 */
#pragma once

#include "tests/unit/port/samples.h"

#include <rte_ethdev.h>

#define NIC_CHECKSUMS                                                                 \
    .rx_offload_capa = RTE_ETH_RX_OFFLOAD_CHECKSUM,                                   \
    .tx_offload_capa = RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM | \
                       RTE_ETH_TX_OFFLOAD_TCP_CKSUM
#define NIC_QUEUES(count) .max_rx_queues = (count), .max_tx_queues = (count)
#define NIC_RINGS(most, least, unit) \
    .rx_desc_lim = {most, least, unit, 0, 0}, .tx_desc_lim = {most, least, unit, 0, 0}

#define UDP_HASH (RTE_ETH_RSS_NONFRAG_IPV4_UDP | RTE_ETH_RSS_NONFRAG_IPV6_UDP)
#define TCP_HASH (RTE_ETH_RSS_NONFRAG_IPV4_TCP | RTE_ETH_RSS_NONFRAG_IPV6_TCP)
#define I40E_IP_HASH                                                                  \
    (RTE_ETH_RSS_FRAG_IPV4 | RTE_ETH_RSS_NONFRAG_IPV4_OTHER | RTE_ETH_RSS_FRAG_IPV6 | \
     RTE_ETH_RSS_NONFRAG_IPV6_OTHER)
#define ICE_IP_HASH (I40E_IP_HASH | RTE_ETH_RSS_IPV4 | RTE_ETH_RSS_IPV6)
#define INTEL_OTHER_HASH                                                                   \
    (UDP_HASH | TCP_HASH | RTE_ETH_RSS_NONFRAG_IPV4_SCTP | RTE_ETH_RSS_NONFRAG_IPV6_SCTP | \
     RTE_ETH_RSS_L2_PAYLOAD)

/* clang-format off */
static const struct rte_eth_dev_info I40E = {
    .driver_name = "net_i40e", NIC_QUEUES(64), NIC_RINGS(4096, 64, 32), NIC_CHECKSUMS,
    .reta_size = 512, .flow_type_rss_offloads = I40E_IP_HASH | INTEL_OTHER_HASH,
};

static const struct rte_eth_dev_info ICE = {
    .driver_name = "net_ice", NIC_QUEUES(64), NIC_RINGS(4096, 64, 32), NIC_CHECKSUMS,
    .reta_size = 512, .flow_type_rss_offloads = ICE_IP_HASH | INTEL_OTHER_HASH,
};

/* Without its ice.pkg, and told to start all the same. */
static const struct rte_eth_dev_info ICE_IN_SAFE_MODE = {
    .driver_name = "net_ice", NIC_QUEUES(64), NIC_RINGS(4096, 64, 32), .reta_size = 512,
};

static const struct rte_eth_dev_info MLX5 = {
    .driver_name = "mlx5_pci", NIC_QUEUES(UINT16_MAX), NIC_RINGS(UINT16_MAX, 0, 1), NIC_CHECKSUMS,
    .reta_size = 512, .flow_type_rss_offloads = RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP | RTE_ETH_RSS_TCP,
};

static const struct rte_eth_dev_info ENA = {
    .driver_name = "net_ena", NIC_QUEUES(8), NIC_CHECKSUMS,
    .rx_desc_lim = {8192, 128, 1, 0, 0}, .tx_desc_lim = {1024, 128, 1, 0, 0},
    .reta_size = 128, .flow_type_rss_offloads = UDP_HASH | TCP_HASH,
};

static const struct rte_eth_dev_info E1000 = {
    .driver_name = "net_e1000_em", NIC_QUEUES(1), NIC_RINGS(4096, 32, 8), NIC_CHECKSUMS,
};
/* clang-format on */
