/*
 * What the steps from Ethernet to UDP share. They are pure functions over bytes.
 *
 * An input step checks one header, notes its addresses, and narrows the packet to what the header
 * carries. It returns NET_PASS, or the drop to count. An output step writes one header. The fields
 * of a header struct are in network order.
 */
#pragma once

#include <endian.h>
#include <netinet/in.h>

#include "dataplane/port/port.h"

#define NET_PASS COUNTER_COUNT

enum {
    ETHERNET_ADDRESS_BYTES = 6,
    IPV4_ADDRESS_BYTES = 4,
    IPV6_ADDRESS_BYTES = 16,
    IP_HOPS = 64,
    SHORTEST_FRAME_BYTES = 60,
    LONGEST_FRAME_BYTES = 1514, /* without a VLAN tag */
};

/* Whom the input steps let packets through for. */
struct identity {
    struct peer ipv4, ipv6; /* both have the MAC; one may have the family ADDRESS_NONE */
    struct peer link_local, solicited_node; /* with IPv6; the second is a multicast group */
    uint16_t vlan;                          /* 0: untagged */
};

/* A frame on its way in. Start with what the device says of it, and the rest zero. */
struct inbound {
    uint8_t *data;
    size_t size;
    uint16_t stripped_tag; /* the VLAN tag that the device took off */
    bool checksum_good;    /* the device has checked UDP's */

    uint8_t protocol, hops; /* from the IP header */
    uint16_t ethertype;
    struct peer from, to;
    uint64_t address_sum; /* of both IP addresses, for a pseudo-header */
};

/* An untagged frame that is no datagram: an answer, a question or an announcement. */
struct own_frame {
    size_t size;
    uint8_t data[LONGEST_FRAME_BYTES];
};

static inline void inbound_narrow(struct inbound *packet, size_t start, size_t end)
{
    packet->data += start;
    packet->size = end - start;
}

/* The same for both families (RFC 768; RFC 8200, 8.1). */
static inline uint64_t pseudo_header_sum(uint64_t address_sum, uint8_t protocol, size_t size)
{
    return address_sum + htobe16(protocol) + htobe16((uint16_t)size);
}

/* Ports aside. */
static inline bool same_ip(const struct peer *a, const struct peer *b)
{
    return a->address.family == b->address.family &&
           memcmp(a->address.ip, b->address.ip, sizeof a->address.ip) == 0;
}
