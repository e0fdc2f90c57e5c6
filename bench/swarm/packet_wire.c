/* The wire over a kernel interface: one packet socket, with a mapped ring in and batches out. */
#include <errno.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ether.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/host.h"
#include "bench/swarm/lan.h"

enum {
    SLOT_BYTES = 23 * CACHE_LINE_BYTES, /* an odd number of lines, as on memif */
    BLOCK_BYTES = 64 << 10,
    BLOCKS = 192,
    BLOCK_SLOTS = BLOCK_BYTES / SLOT_BYTES,
    SLOTS = BLOCKS * BLOCK_SLOTS, /* about as many as memif's ring has */
    RING_BYTES = BLOCKS * BLOCK_BYTES,
};

_Static_assert(SLOT_BYTES >= TPACKET_ALIGN(TPACKET2_HDRLEN + 16) + LAN_FRAME_BYTES,
               "a frame takes one slot");

struct packet_wire {
    struct wire wire;
    struct lan lan;
    int socket;
    uint8_t *ring;
    uint32_t first_lent, lent; /* the slots that the last receive() gave out */
    uint32_t waiting;
    struct mmsghdr messages[WIRE_BURST];
    struct iovec parts[WIRE_BURST];
    uint8_t frames[WIRE_BURST][LAN_FRAME_BYTES];
};

static struct tpacket2_hdr *slot_at(const struct packet_wire *packets, uint32_t index)
{
    index %= SLOTS;
    return (void *)(packets->ring + (size_t)(index / BLOCK_SLOTS) * BLOCK_BYTES +
                    (size_t)(index % BLOCK_SLOTS) * SLOT_BYTES);
}

static size_t packet_receive(struct wire *wire, struct arrival arrivals[WIRE_BURST])
{
    struct packet_wire *packets = CONTAINER_OF(wire, struct packet_wire, wire);
    for (uint32_t i = 0; i < packets->lent; i++)
        __atomic_store_n(&slot_at(packets, packets->first_lent + i)->tp_status, TP_STATUS_KERNEL,
                         __ATOMIC_RELEASE);
    packets->first_lent = (packets->first_lent + packets->lent) % SLOTS;

    size_t count = 0;
    for (packets->lent = 0; packets->lent < WIRE_BURST; packets->lent++) {
        struct tpacket2_hdr *slot = slot_at(packets, packets->first_lent + packets->lent);
        if (!(__atomic_load_n(&slot->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER))
            break;
        if (lan_read(&packets->lan, (uint8_t *)slot + slot->tp_mac, slot->tp_snaplen,
                     &arrivals[count]))
            count++;
        else
            wire->bad_frames++;
    }
    return count;
}

/* What the kernel does not take stays for the next flush. */
static void packet_flush(struct wire *wire)
{
    struct packet_wire *packets = CONTAINER_OF(wire, struct packet_wire, wire);
    int sent =
        packets->waiting ? sendmmsg(packets->socket, packets->messages, packets->waiting, 0) : 0;
    if (sent <= 0)
        return;
    packets->waiting -= (uint32_t)sent;
    for (uint32_t i = 0; i < packets->waiting; i++) {
        packets->parts[i].iov_len = packets->parts[i + sent].iov_len;
        memcpy(packets->frames[i], packets->frames[i + sent], packets->parts[i].iov_len);
    }
}

static bool packet_send(struct wire *wire, uint32_t client, const uint8_t *data, size_t size)
{
    struct packet_wire *packets = CONTAINER_OF(wire, struct packet_wire, wire);
    if (packets->waiting == WIRE_BURST)
        packet_flush(wire);
    if (packets->waiting == WIRE_BURST)
        return false;
    uint32_t at = packets->waiting++;
    packets->parts[at].iov_len = lan_write(&packets->lan, client, data, size, packets->frames[at]);
    return true;
}

static void packet_rebind(struct wire *wire, uint32_t client)
{
    CONTAINER_OF(wire, struct packet_wire, wire)->lan.rebinds[client]++;
}

static void packet_close(struct wire *wire)
{
    struct packet_wire *packets = CONTAINER_OF(wire, struct packet_wire, wire);
    if (packets->ring != MAP_FAILED)
        munmap(packets->ring, RING_BYTES);
    if (packets->socket >= 0)
        close(packets->socket);
    free(packets->lan.rebinds);
    free(packets);
}

/* False, with errno. Bound to IPv4, it gets neither ARP nor its own frames. */
static bool attach(struct packet_wire *packets, const char *interface)
{
    int version = TPACKET_V2, on = 1;
    struct tpacket_req ring = {BLOCK_BYTES, BLOCKS, SLOT_BYTES, SLOTS};
    struct sockaddr_ll end = {AF_PACKET, htobe16(ETHERNET_TYPE_IPV4),
                              .sll_ifindex = (int)if_nametoindex(interface)};
    if (!end.sll_ifindex)
        return false;
    int fd = packets->socket = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_PACKET, PACKET_VERSION, &version, sizeof version) != 0 ||
        setsockopt(fd, SOL_PACKET, PACKET_QDISC_BYPASS, &on, sizeof on) != 0 ||
        setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &ring, sizeof ring) != 0)
        return false;
    packets->ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return packets->ring != MAP_FAILED && bind(fd, (struct sockaddr *)&end, sizeof end) == 0;
}

struct wire *packet_wire_open(const struct wire_config *config, struct throng_error *error)
{
    struct packet_wire *packets = host_allocate(1, sizeof *packets);
    packets->wire = (struct wire){packet_receive, packet_send, packet_flush, packet_close,
                                  .rebind = packet_rebind};
    packets->lan = (struct lan){{.address = config->appliance},
                                config->clients,
                                config->queues,
                                .rebinds = host_allocate(config->clients, 1)};
    ether_aton_r(LAN_APPLIANCE_MAC, (struct ether_addr *)packets->lan.appliance.mac);
    packets->socket = -1;
    packets->ring = MAP_FAILED;
    for (size_t i = 0; i < WIRE_BURST; i++) {
        packets->parts[i].iov_base = packets->frames[i];
        packets->messages[i].msg_hdr = (struct msghdr){.msg_iov = &packets->parts[i], 1};
    }
    if (attach(packets, LAN_SWARM_INTERFACE))
        return &packets->wire;
    error_set(error, THRONG_IO, "cannot open a packet socket on its end of the veth pair: %s",
              strerror(errno));
    packet_close(&packets->wire);
    return NULL;
}
