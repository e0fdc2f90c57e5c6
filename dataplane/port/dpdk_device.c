#include "dataplane/port/dpdk.h"

#include <stdlib.h>

#include <rte_errno.h>
#include <rte_ethdev.h>

#include "dataplane/port/dpdk_log.h"
#include "dataplane/port/dpdk_name.h"
#include "dataplane/port/eal.h"

enum {
    RX_DESCRIPTORS = 2048,
    TX_DESCRIPTORS = 4096,
    POOL_CACHE_MBUFS = 256,
    /* Outside the rings: what a port holds, and two threads' caches, which overfill by half. */
    POOL_SPARE_MBUFS = DPDK_BACKLOG_PACKETS + 2 * PORT_BURST + 3 * POOL_CACHE_MBUFS,
};

struct dpdk_device {
    uint16_t id;
    uint16_t rx_descriptors, tx_descriptors;
    uint32_t queue_count;
    struct rte_mempool *pools[MAX_SHARDS];
};

/* `result` is from an rte_eth_*() call. */
static bool check(int result, const char *action, struct throng_error *error)
{
    if (result >= 0)
        return true;
    /* A bare -1 is not EPERM, but a driver that gives its reason in the log. */
    error_set(error, THRONG_IO, "cannot %s%s%s", action, result == -1 ? "" : ": ",
              result == -1 ? "" : rte_strerror(-result));
    return dpdk_log_explain(error);
}

static bool find_device(const char *name, uint16_t *id, struct rte_eth_dev_info *info)
{
    for (*id = 0; *id < RTE_MAX_ETHPORTS; ++*id) {
        if (rte_eth_dev_is_valid_port(*id) && rte_eth_dev_info_get(*id, info) == 0 &&
            strcmp(rte_dev_name(info->device), name) == 0)
            return true;
    }
    return false;
}

static bool configure(struct dpdk_device *device, const struct rte_eth_dev_info *info,
                      struct throng_error *error)
{
    uint32_t most = min_u64(min_u64(info->max_rx_queues, info->max_tx_queues), MAX_SHARDS);
    if (device->queue_count > most)
        return FAIL(error, THRONG_LIMIT,
                    "it has queues for at most %u shards, not %u: change the number of shards, "
                    "or give it more queues",
                    most, device->queue_count);

    /* With the ports in the hash, clients behind one NAT spread over the shards too. */
    struct rte_eth_conf conf = {0};
    uint64_t hash = (RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP) & info->flow_type_rss_offloads;
    if (device->queue_count > 1 && hash) {
        conf.rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
        conf.rx_adv_conf.rss_conf.rss_hf = hash;
    }
    uint16_t queues = (uint16_t)device->queue_count;
    return check(rte_eth_dev_configure(device->id, queues, queues, &conf), "configure it", error) &&
           check(rte_eth_dev_adjust_nb_rx_tx_desc(device->id, &device->rx_descriptors,
                                                  &device->tx_descriptors),
                 "size its rings", error);
}

static bool set_up_queue(struct dpdk_device *device, uint16_t queue, struct throng_error *error)
{
    int socket = rte_eth_dev_socket_id(device->id); /* -1, for unknown, is also SOCKET_ID_ANY */
    unsigned mbufs = device->rx_descriptors + device->tx_descriptors + POOL_SPARE_MBUFS;
    char name[RTE_MEMPOOL_NAMESIZE];
    snprintf(name, sizeof name, "packets-%u-%u", device->id, queue);
    struct rte_mempool *pool = rte_pktmbuf_pool_create(name, mbufs, POOL_CACHE_MBUFS, 0,
                                                       RTE_MBUF_DEFAULT_BUF_SIZE, socket);
    if (!pool)
        return FAIL(error, THRONG_NO_MEMORY, "no room for the %u packet buffers of queue %u: %s",
                    mbufs, queue,
                    rte_eal_has_hugepages() ? "reserve more hugepages on its NUMA node"
                                            : "give DPDK more memory");
    device->pools[queue] = pool;
    return check(rte_eth_rx_queue_setup(device->id, queue, device->rx_descriptors, (unsigned)socket,
                                        NULL, pool),
                 "set up an RX queue", error) &&
           check(rte_eth_tx_queue_setup(device->id, queue, device->tx_descriptors, (unsigned)socket,
                                        NULL),
                 "set up a TX queue", error);
}

static bool start(struct dpdk_device *device, const struct rte_eth_dev_info *info,
                  struct throng_error *error)
{
    dpdk_log_clear();
    if (!configure(device, info, error))
        return false;
    for (uint32_t queue = 0; queue < device->queue_count; queue++) {
        if (!set_up_queue(device, (uint16_t)queue, error))
            return false;
    }
    return check(rte_eth_dev_start(device->id), "start it", error);
}

struct dpdk_device *dpdk_device_open(const char *name, uint32_t queue_count,
                                     struct throng_error *error)
{
    assert(queue_count);
    struct dpdk_name known = dpdk_name_of(name);
    struct rte_eth_dev_info info;
    uint16_t id;
    if (!find_device(known.text, &id, &info)) {
        error_set(error, THRONG_NOT_FOUND, "DPDK has no device '%s'", known.text);
        return NULL;
    }
    struct dpdk_device *device = malloc(sizeof *device);
    if (!device) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    *device = (struct dpdk_device){
        .id = id,
        .rx_descriptors = RX_DESCRIPTORS,
        .tx_descriptors = TX_DESCRIPTORS,
        .queue_count = queue_count,
    };
    if (!start(device, &info, error)) {
        error_prefix(error, "device '%s'", known.text);
        dpdk_device_close(device);
        return NULL;
    }
    return device;
}

void dpdk_device_close(struct dpdk_device *device)
{
    if (!device)
        return;
    eal_close_device(device->id);
    for (size_t queue = 0; queue < COUNT_OF(device->pools); queue++)
        rte_mempool_free(device->pools[queue]);
    free(device);
}

uint16_t dpdk_device_id(const struct dpdk_device *device)
{
    return device->id;
}

struct rte_mempool *dpdk_device_pool(const struct dpdk_device *device, uint32_t queue)
{
    assert(queue < device->queue_count);
    return device->pools[queue];
}
