/* The Ethernet that DPDK wires pretend to be: the appliance, and a host for each client. */
#pragma once

#include "bench/swarm/wire.h"
#include "dataplane/net/frame.h"

/* These exist only in memory that the two ends share, or in the run's own network namespace. */
#define LAN_APPLIANCE_ADDRESS "10.0.0.1:40000"
#define LAN_APPLIANCE_MAC "02:00:00:00:00:01"
#define LAN_SWARM_INTERFACE "swarm"

enum {
    LAN_FRAME_BYTES = FRAME_HEADER_BYTES + MAX_DATAGRAM_BYTES,
    LAN_FIRST_CLIENT_IP = 10 << 24 | 1 << 16,
    LAN_CLIENT_PORT = 50000,
};

struct lan {
    struct peer appliance;
    uint32_t clients, queues;
    uint8_t *rebinds; /* by client, or NULL: added to its port */
};

/* A client keeps to one queue, as under RSS. The golden ratio spreads any run of them evenly. */
static inline uint32_t lan_queue(const struct lan *lan, uint32_t client)
{
    return (uint32_t)((uint64_t)(client % MAX_CONNECTIONS * 0x9e3779b9U) * lan->queues >> 32);
}

static inline uint16_t lan_port(const struct lan *lan, uint32_t client)
{
    return LAN_CLIENT_PORT + (lan->rebinds && client < lan->clients ? lan->rebinds[client] : 0);
}

/* Returns the frame's size. */
static inline size_t lan_write(const struct lan *lan, uint32_t client, const uint8_t *data,
                               size_t size, uint8_t *frame)
{
    struct peer from = {{.port = lan_port(lan, client), .family = ADDRESS_IPV4},
                        {0x02, 0, 0, 0, 0, 2}};
    put_u32(from.address.ip, htobe32(LAN_FIRST_CLIENT_IP + client));
    memcpy(frame + FRAME_HEADER_BYTES, data, size);
    return frame_output(frame, &from, &lan->appliance, size);
}

/*
 * False unless it is a datagram from the appliance to a client, with good checksums. Any other
 * datagram fills in `arrival` too.
 */
static inline bool lan_read(const struct lan *lan, uint8_t *frame, size_t size,
                            struct arrival *arrival)
{
    struct inbound packet = {.data = frame, .size = size};
    if (frame_input(&packet, NULL) != NET_PASS)
        return false;
    uint32_t ip = be32toh((uint32_t)load_uint(packet.to.address.ip, IPV4_ADDRESS_BYTES));
    *arrival = (struct arrival){ip - LAN_FIRST_CLIENT_IP, packet.data, packet.size};
    return arrival->client < lan->clients &&
           packet.to.address.port == lan_port(lan, arrival->client) &&
           address_equal(&packet.from.address, &lan->appliance.address);
}
