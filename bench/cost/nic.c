#include "bench/cost/nic.h"

#include <stdlib.h>

#include "bench/swarm/lan.h"
#include "bench/swarm/parcel.h"

/* After ours, whose units of time these define again as macros. */
#include <rte_errno.h>
#include <rte_eth_ring.h>
#include <rte_ethdev.h>

#define NAME "bench"

enum {
    DESCRIPTORS = 1024,
    TX_HIGH_WATER = DESCRIPTORS * 3 / 4, /* one poll may add the rest */
};

struct nic_queue {
    _Alignas(CACHE_LINE_BYTES) struct rte_ring *rx;
    struct rte_ring *tx;
    struct byte_queue inbox, outbox; /* parcels, each a frame */
};

struct nic {
    struct wire wire;
    struct lan lan;
    struct dpdk_device *device;
    uint32_t lent_queue; /* whose outbox the swarm is reading, and how far it has got */
    size_t lent_bytes;
    struct nic_queue queues[MAX_SHARDS];
};

/* The shard's side ---------------------------------------------------------------------------- */

/* Stores past the caches where the CPU can, since a NIC's DMA takes none of the shard's. */
static void stream(void *to, const void *from, size_t size)
{
#ifdef __x86_64__
    for (size_t at = 0; at < size; at += 8)
        _mm_stream_si64((long long *)((uint8_t *)to + at),
                        (long long)load_uint((const uint8_t *)from + at, 8));
#else
    memcpy(to, from, size);
#endif
}

static void empty_tx(struct nic_queue *queue)
{
    struct rte_mbuf *frames[DESCRIPTORS];
    unsigned count = rte_ring_dequeue_burst(queue->tx, (void **)frames, DESCRIPTORS, NULL);
    for (unsigned i = 0; i < count; i++) {
        struct parcel label = {.size = frames[i]->data_len};
        struct parcel *parcel = parcel_reserve(&queue->outbox, label.size);
        stream(parcel, &label, sizeof label);
        stream(parcel->data, rte_pktmbuf_mtod(frames[i], void *), label.size);
        parcel_add(&queue->outbox, label.size);
    }
    rte_pktmbuf_free_bulk(frames, count);
    rte_wmb();
}

static void fill_rx(struct nic_queue *queue, struct rte_mempool *pool)
{
    for (struct parcel *parcel; (parcel = parcel_peek(&queue->inbox)) && !rte_ring_full(queue->rx);
         parcel_pop(&queue->inbox)) {
        struct rte_mbuf *frame = host_must(rte_pktmbuf_alloc(pool));
        memcpy(rte_pktmbuf_append(frame, parcel->size), parcel->data, parcel->size);
        rte_ring_enqueue(queue->rx, frame);
    }
}

void nic_work(struct nic *nic, uint32_t queue)
{
    empty_tx(&nic->queues[queue]);
    fill_rx(&nic->queues[queue], dpdk_device_pool(nic->device, queue));
}

bool nic_has_work(const struct nic *nic, uint32_t queue)
{
    const struct nic_queue *own = &nic->queues[queue];
    return rte_ring_count(own->tx) >= TX_HIGH_WATER ||
           (rte_ring_empty(own->rx) && byte_queue_size(&own->inbox));
}

bool nic_is_quiet(const struct nic *nic, uint32_t queue)
{
    const struct nic_queue *own = &nic->queues[queue];
    return rte_ring_empty(own->tx) && rte_ring_empty(own->rx) && !byte_queue_size(&own->inbox);
}

/* The swarm's side ---------------------------------------------------------------------------- */

static size_t nic_receive(struct wire *wire, struct arrival arrivals[WIRE_BURST])
{
    struct nic *nic = CONTAINER_OF(wire, struct nic, wire);
    size_t count = 0;
    while (!count && nic->lent_queue < nic->lan.queues) {
        struct buffer *outbox = &nic->queues[nic->lent_queue].outbox.buffer;
        while (count < WIRE_BURST && nic->lent_bytes < outbox->size) {
            struct parcel *parcel = (struct parcel *)(outbox->data + nic->lent_bytes);
            nic->lent_bytes += parcel_bytes(parcel->size);
            bool good = lan_read(&nic->lan, parcel->data, parcel->size, &arrivals[count]);
            count += good;
            wire->bad_frames += !good;
        }
        if (!count) {
            outbox->size = nic->lent_bytes = 0;
            nic->lent_queue++;
        }
    }
    nic->lent_queue %= nic->lan.queues;
    return count;
}

static bool nic_send(struct wire *wire, uint32_t client, const uint8_t *data, size_t size)
{
    struct nic *nic = CONTAINER_OF(wire, struct nic, wire);
    struct byte_queue *inbox = &nic->queues[lan_queue(&nic->lan, client)].inbox;
    struct parcel *parcel = parcel_reserve(inbox, LAN_FRAME_BYTES);
    parcel->size = lan_write(&nic->lan, client, data, size, parcel->data);
    parcel_add(inbox, parcel->size);
    return true;
}

/* The whole ----------------------------------------------------------------------------------- */

static struct rte_ring *make_ring(const char *side, uint32_t queue)
{
    char name[RTE_RING_NAMESIZE];
    snprintf(name, sizeof name, NAME "-%s-%u", side, queue);
    return host_must(rte_ring_create(name, DESCRIPTORS, SOCKET_ID_ANY,
                                     RING_F_SP_ENQ | RING_F_SC_DEQ | RING_F_EXACT_SZ));
}

struct nic *nic_open(const struct wire_config *config, struct throng_error *error)
{
    if (config->queues > RTE_PMD_RING_MAX_TX_RINGS) {
        error_set(error, THRONG_LIMIT, "`cost` runs at most %d shards, the queues of net_ring",
                  RTE_PMD_RING_MAX_TX_RINGS);
        return NULL;
    }
    struct nic *nic = host_allocate(1, sizeof *nic);
    nic->wire = (struct wire){.receive = nic_receive, .send = nic_send};
    nic->lan = (struct lan){{.address = config->appliance}, config->clients, config->queues, NULL};

    struct rte_ring *rx[MAX_SHARDS], *tx[MAX_SHARDS];
    for (uint32_t queue = 0; queue < config->queues; queue++) {
        nic->queues[queue].rx = rx[queue] = make_ring("rx", queue);
        nic->queues[queue].tx = tx[queue] = make_ring("tx", queue);
    }
    struct dpdk_options options = {"net_ring_" NAME, config->queues,
                                   .station.addresses = {config->appliance}};
    if (rte_eth_from_rings(NAME, rx, config->queues, tx, config->queues, SOCKET_ID_ANY) < 0)
        error_set(error, THRONG_IO, "cannot make a net_ring device: %s", rte_strerror(rte_errno));
    else
        nic->device = dpdk_device_open(&options, error);
    if (!nic->device) {
        nic_close(nic);
        return NULL;
    }
    rte_eth_macaddr_get(dpdk_device_id(nic->device),
                        (struct rte_ether_addr *)nic->lan.appliance.mac);
    return nic;
}

void nic_close(struct nic *nic)
{
    if (!nic)
        return;
    dpdk_device_close(nic->device);
    for (struct nic_queue *queue = nic->queues; queue < nic->queues + nic->lan.queues; queue++) {
        rte_ring_free(queue->rx);
        rte_ring_free(queue->tx);
        buffer_free(&queue->inbox.buffer);
        buffer_free(&queue->outbox.buffer);
    }
    free(nic);
}

struct dpdk_device *nic_device(const struct nic *nic)
{
    return nic->device;
}

struct wire *nic_wire(struct nic *nic)
{
    return &nic->wire;
}
