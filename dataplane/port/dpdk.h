/*
 * Any DPDK device as ports, one for each queue pair, with our own Ethernet, ARP, IPv4 and UDP.
 *
 * When its peer leaves, net_memif unmaps the shared rings without waiting for a burst that is under
 * way. So stop polling at both ends before either closes.
 */
#pragma once

#include "dataplane/port/port.h"
#include "protocol/base/error.h"

enum {
    DPDK_BACKLOG_PACKETS = 256 /* the most that a port keeps for a device that is behind */
};

/* A started device. It outlives its ports. */
struct dpdk_device;
struct rte_mempool;

/*
 * Configures and starts the device that EAL knows as `name` ("net_memif0", "0000:3b:00.0"; any
 * arguments after a comma are ignored), with `queue_count` queue pairs and a packet pool for each.
 */
struct dpdk_device *dpdk_device_open(const char *name, uint32_t queue_count,
                                     struct throng_error *error);
void dpdk_device_close(struct dpdk_device *device);

/* For code that drives a device's queues itself, as the benchmark's swarm does. */
uint16_t dpdk_device_id(const struct dpdk_device *device);
struct rte_mempool *dpdk_device_pool(const struct dpdk_device *device, uint32_t queue);

/* One queue pair as a port that answers at `address`, an IPv4 address of its own. */
struct port *dpdk_port_open(struct dpdk_device *device, uint32_t queue,
                            const struct address *address, struct throng_error *error);
