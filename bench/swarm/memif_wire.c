/* The wire over net_memif: rings in memory that the swarm and throngd share. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/host.h"
#include "bench/swarm/lan.h"
#include "dataplane/port/dpdk.h"
#include "dataplane/port/eal.h"

/* After ours, whose units of time it defines again as macros. */
#include <rte_ethdev.h>

#define DEVICE "net_memif0"

enum {
    /* 8,192 slots: what a shard sends while the simulation has the swarm's core. */
    RING_BITS = 13,
    /* An odd number of cache lines, so that the slots do not all fall into the same cache sets. */
    SLOT_BYTES = 21 * CACHE_LINE_BYTES,
    LINK_TIMEOUT_US = 30 * US_PER_S,
};

_Static_assert((int)SLOT_BYTES >= (int)LAN_FRAME_BYTES, "a frame takes one slot");

struct burst {
    struct rte_mbuf *frames[WIRE_BURST];
    uint16_t count;
};

struct memif_wire {
    struct wire wire;
    struct lan lan;
    struct dpdk_device *device;
    uint16_t id, next_queue;
    struct burst received, outgoing[MAX_SHARDS];
};

static char *describe(const char *run_dir, const char *end)
{
    char *device;
    int size =
        asprintf(&device, DEVICE ",socket=%s/memif.sock,socket-abstract=no,rsize=%d,bsize=%d,%s",
                 run_dir, RING_BITS, SLOT_BYTES, end);
    return host_must(size < 0 ? NULL : device);
}

char *memif_wire_device(const char *run_dir)
{
    return describe(run_dir, "role=server,mac=" LAN_APPLIANCE_MAC);
}

static void burst_free(struct burst *burst)
{
    rte_pktmbuf_free_bulk(burst->frames, burst->count);
    burst->count = 0;
}

static size_t memif_receive(struct wire *wire, struct arrival arrivals[WIRE_BURST])
{
    struct memif_wire *memif = CONTAINER_OF(wire, struct memif_wire, wire);
    struct burst *burst = &memif->received;
    burst_free(burst);
    for (uint32_t tried = 0; tried < memif->lan.queues && !burst->count; tried++) {
        burst->count = rte_eth_rx_burst(memif->id, memif->next_queue, burst->frames, WIRE_BURST);
        memif->next_queue = (memif->next_queue + 1) % memif->lan.queues;
    }
    size_t count = 0;
    for (uint16_t i = 0; i < burst->count; i++) {
        uint8_t *frame = rte_pktmbuf_mtod(burst->frames[i], uint8_t *);
        arrivals[count].client = 0;
        if (lan_read(&memif->lan, frame, burst->frames[i]->data_len, &arrivals[count]))
            count++;
        else if (((struct ethernet_header *)frame)->type == htobe16(ETHERNET_TYPE_ARP))
            continue; /* the appliance announces itself */
        else if (arrivals[count].client >= wire_stranger(0, 0))
            wire->stranger_frames++;
        else
            wire->bad_frames++;
    }
    return count;
}

/* What the ring has no room for stays for the next flush. */
static void flush_queue(struct memif_wire *memif, uint32_t queue)
{
    struct burst *burst = &memif->outgoing[queue];
    if (!burst->count)
        return;
    uint16_t sent = rte_eth_tx_burst(memif->id, queue, burst->frames, burst->count);
    burst->count -= sent;
    memmove(burst->frames, burst->frames + sent, burst->count * sizeof(struct rte_mbuf *));
}

static bool memif_send(struct wire *wire, uint32_t client, const uint8_t *data, size_t size)
{
    struct memif_wire *memif = CONTAINER_OF(wire, struct memif_wire, wire);
    uint32_t queue = lan_queue(&memif->lan, client);
    struct burst *burst = &memif->outgoing[queue];
    if (burst->count == WIRE_BURST)
        flush_queue(memif, queue);
    struct rte_mbuf *frame = burst->count < WIRE_BURST
                                 ? rte_pktmbuf_alloc(dpdk_device_pool(memif->device, queue))
                                 : NULL;
    if (!frame)
        return false;
    frame->pkt_len = frame->data_len =
        lan_write(&memif->lan, client, data, size, rte_pktmbuf_mtod(frame, uint8_t *));
    burst->frames[burst->count++] = frame;
    return true;
}

static void memif_flush(struct wire *wire)
{
    struct memif_wire *memif = CONTAINER_OF(wire, struct memif_wire, wire);
    for (uint32_t queue = 0; queue < memif->lan.queues; queue++)
        flush_queue(memif, queue);
}

static void memif_rebind(struct wire *wire, uint32_t client)
{
    CONTAINER_OF(wire, struct memif_wire, wire)->lan.rebinds[client]++;
}

static void memif_close(struct wire *wire)
{
    struct memif_wire *memif = CONTAINER_OF(wire, struct memif_wire, wire);
    burst_free(&memif->received);
    for (uint32_t queue = 0; queue < memif->lan.queues; queue++)
        burst_free(&memif->outgoing[queue]);
    dpdk_device_close(memif->device);
    eal_stop();
    free(memif->lan.rebinds);
    free(memif);
}

static bool await_link(struct memif_wire *memif, struct throng_error *error)
{
    memif->id = dpdk_device_id(memif->device);
    for (uint64_t deadline_us = host_now_us() + LINK_TIMEOUT_US; host_now_us() < deadline_us;) {
        struct rte_eth_link link;
        if (rte_eth_link_get_nowait(memif->id, &link) == 0 && link.link_status == RTE_ETH_LINK_UP)
            return true;
        host_sleep_us(US_PER_MS);
    }
    return FAIL(error, THRONG_IO, "the memif link to throngd did not come up");
}

struct wire *memif_wire_open(const struct wire_config *config, struct throng_error *error)
{
    char *device = describe(config->run_dir, "role=client");
    struct eal_options options = {device, .lcore_count = config->queues};
    bool started = eal_start(&options, error);
    free(device);
    if (!started)
        return NULL;

    struct memif_wire *memif = host_allocate(1, sizeof *memif);
    memif->wire =
        (struct wire){memif_receive, memif_send, memif_flush, memif_close, .rebind = memif_rebind};
    memif->lan = (struct lan){{.address = config->appliance},
                              config->clients,
                              config->queues,
                              .rebinds = host_allocate(config->clients, 1)};
    rte_ether_unformat_addr(LAN_APPLIANCE_MAC, (struct rte_ether_addr *)memif->lan.appliance.mac);
    memif->device =
        dpdk_device_open(&(struct dpdk_options){DEVICE, .shards = config->queues}, error);
    if (memif->device && await_link(memif, error))
        return &memif->wire;
    memif_close(&memif->wire);
    return NULL;
}
