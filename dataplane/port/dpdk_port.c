#include "dataplane/port/dpdk.h"

#include <stdlib.h>
#include <unistd.h>

#include <rte_ethdev.h>

#include "dataplane/memory.h"
#include "dataplane/net/arp.h"
#include "dataplane/net/frame.h"
#include "dataplane/port/stall.h"

enum {
    /* The rest of the backlog is for ARP, so that an overloaded appliance stays reachable. */
    BACKLOG_DATAGRAMS = DPDK_BACKLOG_PACKETS - PORT_BURST
};

_Static_assert(PORT_BURST % 8 == 0, "a vector driver may return nothing to any other burst");
_Static_assert(FRAME_HEADER_BYTES + MAX_DATAGRAM_BYTES + PORT_SLACK_BYTES <=
                   RTE_MBUF_DEFAULT_DATAROOM,
               "a datagram fits one mbuf");

struct dpdk_port {
    struct port port;
    struct peer self;
    uint16_t device, queue;
    struct rte_mempool *pool;

    uint16_t received_count, blank_count, backlog_count;
    uint64_t backlog_bytes;
    struct stall stall;
    struct rte_mbuf *received[PORT_BURST]; /* lent to the shard until the next burst */
    struct rte_mbuf *blank[PORT_BURST];    /* reserve() lends the last */
    struct rte_mbuf *backlog[DPDK_BACKLOG_PACKETS];
};

static struct dpdk_port *dpdk_of(struct port *port)
{
    return CONTAINER_OF(port, struct dpdk_port, port);
}

static void transmit(struct dpdk_port *dpdk)
{
    uint16_t taken =
        rte_eth_tx_burst(dpdk->device, dpdk->queue, dpdk->backlog, dpdk->backlog_count);
    if (UNLIKELY(!taken))
        return;
    /* What was taken may be freed already, so its size is worked out from what is left. */
    uint64_t left_bytes = 0;
    dpdk->backlog_count -= taken;
    for (size_t i = 0; i < dpdk->backlog_count; i++) {
        dpdk->backlog[i] = dpdk->backlog[taken + i];
        left_bytes += dpdk->backlog[i]->pkt_len;
    }
    counter_add(&dpdk->port.counters, COUNTER_TX_PACKETS, taken);
    counter_add(&dpdk->port.counters, COUNTER_TX_BYTES, dpdk->backlog_bytes - left_bytes);
    dpdk->backlog_bytes = left_bytes;
    stall_end(&dpdk->stall);
}

static void enqueue(struct dpdk_port *dpdk, struct rte_mbuf *mbuf, size_t size)
{
    mbuf->pkt_len = mbuf->data_len = (uint16_t)size;
    dpdk->backlog[dpdk->backlog_count++] = mbuf;
    dpdk->backlog_bytes += size;
}

static void discard_backlog(struct dpdk_port *dpdk)
{
    rte_pktmbuf_free_bulk(dpdk->backlog, dpdk->backlog_count);
    counter_add(&dpdk->port.counters, COUNTER_TX_ABANDONED, dpdk->backlog_count);
    dpdk->backlog_count = 0;
    dpdk->backlog_bytes = 0;
    stall_end(&dpdk->stall);
}

static enum counter answer_arp(struct dpdk_port *dpdk, const struct inbound *packet)
{
    struct arp reply;
    enum counter drop = arp_answer(packet, &dpdk->self, &reply);
    if (drop != NET_PASS)
        return drop;
    /* The last place may be promised to a datagram that is reserved. */
    bool room = dpdk->backlog_count + 1 < DPDK_BACKLOG_PACKETS;
    struct rte_mbuf *mbuf = room ? rte_pktmbuf_alloc(dpdk->pool) : NULL;
    if (!mbuf)
        return COUNTER_DROP_ARP_BUSY;
    arp_output(rte_pktmbuf_mtod(mbuf, uint8_t *), &reply);
    enqueue(dpdk, mbuf, ARP_FRAME_BYTES);
    transmit(dpdk);
    return COUNTER_ARP_HANDLED;
}

/* NET_PASS for a datagram, else what to count. */
static enum counter unwrap(struct dpdk_port *dpdk, const struct rte_mbuf *mbuf,
                           struct datagram *datagram)
{
    if (UNLIKELY(mbuf->nb_segs > 1))
        return COUNTER_DROP_CHAINED;
    if (UNLIKELY(mbuf->ol_flags & RTE_MBUF_F_RX_VLAN_STRIPPED))
        return COUNTER_DROP_ETHERTYPE;
    struct inbound packet = {.data = rte_pktmbuf_mtod(mbuf, uint8_t *), .size = mbuf->data_len};
    enum counter drop = frame_input(&packet, &dpdk->self);
    if (UNLIKELY(drop != NET_PASS))
        return drop;
    if (UNLIKELY(packet.ethertype == ETHERNET_TYPE_ARP))
        return answer_arp(dpdk, &packet);

    /* Field by field: one wide load of what the steps have just stored in pieces would stall. */
    *datagram = (struct datagram){.data = packet.data, .size = packet.size};
    datagram->from.address.port = packet.from.address.port;
    ipv4_note(&datagram->from, packet.from.address.ip);
    memcpy(datagram->from.mac, packet.from.mac, sizeof packet.from.mac);
    return NET_PASS;
}

static size_t dpdk_receive(struct port *port, struct datagram datagrams[PORT_BURST])
{
    struct dpdk_port *dpdk = dpdk_of(port);
    if (dpdk->received_count)
        rte_pktmbuf_free_bulk(dpdk->received, dpdk->received_count);
    dpdk->received_count = rte_eth_rx_burst(dpdk->device, dpdk->queue, dpdk->received, PORT_BURST);
    if (!dpdk->received_count)
        return 0;

    uint64_t bytes = 0;
    for (size_t i = 0; i < dpdk->received_count; i++) {
        const uint8_t *frame = rte_pktmbuf_mtod(dpdk->received[i], const uint8_t *);
        __builtin_prefetch(frame);
        __builtin_prefetch(frame + CACHE_LINE_BYTES); /* an ack ends here */
        bytes += dpdk->received[i]->pkt_len;
    }
    counter_add(&port->counters, COUNTER_RX_PACKETS, dpdk->received_count);
    counter_add(&port->counters, COUNTER_RX_BYTES, bytes);

    size_t count = 0;
    for (size_t i = 0; i < dpdk->received_count; i++) {
        enum counter outcome = unwrap(dpdk, dpdk->received[i], &datagrams[count]);
        if (LIKELY(outcome == NET_PASS))
            count++;
        else
            counter_add(&port->counters, outcome, 1);
    }
    return count;
}

static uint8_t *next_frame(const struct dpdk_port *dpdk)
{
    return rte_pktmbuf_mtod(dpdk->blank[dpdk->blank_count - 1], uint8_t *);
}

static uint8_t *dpdk_reserve(struct port *port)
{
    struct dpdk_port *dpdk = dpdk_of(port);
    if (UNLIKELY(dpdk->backlog_count >= BACKLOG_DATAGRAMS))
        return NULL;
    if (UNLIKELY(!dpdk->blank_count)) {
        if (rte_pktmbuf_alloc_bulk(dpdk->pool, dpdk->blank, PORT_BURST) != 0)
            return NULL;
        dpdk->blank_count = PORT_BURST;
    }
    return next_frame(dpdk) + FRAME_HEADER_BYTES;
}

static void dpdk_send(struct port *port, const struct peer *to, size_t size)
{
    struct dpdk_port *dpdk = dpdk_of(port);
    assert(dpdk->blank_count && size <= MAX_DATAGRAM_BYTES);
    size_t frame_size = frame_output(next_frame(dpdk), &dpdk->self, to, size);
    enqueue(dpdk, dpdk->blank[--dpdk->blank_count], frame_size);
    if (dpdk->backlog_count % PORT_BURST == 0)
        transmit(dpdk);
    /* The next is likely to be as long, and sealing would wait for each line of it. */
    if (dpdk->blank_count)
        prefetch_bytes(next_frame(dpdk), frame_size);
}

static bool dpdk_flush(struct port *port, uint64_t now_us)
{
    struct dpdk_port *dpdk = dpdk_of(port);
    if (dpdk->backlog_count)
        transmit(dpdk);
    if (dpdk->backlog_count && stall_expired(&dpdk->stall, now_us))
        discard_backlog(dpdk);
    return !dpdk->backlog_count;
}

static void dpdk_wait(struct port *port, uint64_t timeout_us)
{
    (void)port;
    usleep((useconds_t)timeout_us);
}

static void dpdk_close(struct port *port)
{
    struct dpdk_port *dpdk = dpdk_of(port);
    rte_pktmbuf_free_bulk(dpdk->received, dpdk->received_count);
    rte_pktmbuf_free_bulk(dpdk->blank, dpdk->blank_count);
    discard_backlog(dpdk);
    free(dpdk);
}

static const struct port_ops DPDK_OPS = {
    .receive = dpdk_receive,
    .reserve = dpdk_reserve,
    .send = dpdk_send,
    .flush = dpdk_flush,
    .wait = dpdk_wait,
    .close = dpdk_close,
};

struct port *dpdk_port_open(struct dpdk_device *device, uint32_t queue,
                            const struct address *address, struct throng_error *error)
{
    if (address->family != ADDRESS_IPV4 || !ipv4_is_host(address->ip) || !address->port) {
        char text[ADDRESS_TEXT_BYTES];
        error_set(error, THRONG_INVALID,
                  "a DPDK device cannot listen on %s: give it an IPv4 address of its own and a "
                  "port, such as 192.0.2.1:40000",
                  address_format(address, text));
        return NULL;
    }
    struct dpdk_port *dpdk =
        aligned_alloc(CACHE_LINE_BYTES, round_up(sizeof *dpdk, CACHE_LINE_BYTES));
    if (!dpdk) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    *dpdk = (struct dpdk_port){
        .port.ops = &DPDK_OPS,
        .self.address = *address,
        .device = dpdk_device_id(device),
        .queue = (uint16_t)queue,
        .pool = dpdk_device_pool(device, queue),
    };
    struct rte_ether_addr mac;
    rte_eth_macaddr_get(dpdk->device, &mac);
    memcpy(dpdk->self.mac, mac.addr_bytes, sizeof dpdk->self.mac);
    return &dpdk->port;
}
