/* The steps in a row: between an Ethernet frame and the datagram in it. */
#pragma once

#include "dataplane/net/ethernet.h"
#include "dataplane/net/ipv4.h"
#include "dataplane/net/ipv6.h"
#include "dataplane/net/udp.h"
#include "dataplane/net/vlan.h"

/* Untagged, over IPv4. */
struct frame_headers {
    struct ethernet_header ethernet;
    struct ipv4_header ipv4;
    struct udp_header udp;
};

enum {
    FRAME_HEADER_BYTES = sizeof(struct frame_headers)
};

/*
 * Returns the drop to count, or NET_PASS. Then `packet` has both of its ends, and is a datagram if
 * its protocol is IPPROTO_UDP. Else it is ARP, or its family's ICMP. With a NULL `self`, any
 * destination will do.
 */
static inline enum counter frame_input(struct inbound *packet, const struct identity *self)
{
    enum counter drop = ethernet_input(packet, self);
    if (LIKELY(drop == NET_PASS))
        drop = vlan_input(packet, self);
    if (UNLIKELY(drop != NET_PASS))
        return drop;

    bool ipv4 = packet->ethertype == ETHERNET_TYPE_IPV4;
    if (LIKELY(ipv4))
        drop = ipv4_input(packet, self);
    else if (packet->ethertype == ETHERNET_TYPE_IPV6)
        drop = ipv6_input(packet, self);
    else
        return packet->ethertype == ETHERNET_TYPE_ARP ? NET_PASS : COUNTER_DROP_ETHERTYPE;
    if (UNLIKELY(drop != NET_PASS))
        return drop;

    if (LIKELY(packet->protocol == IPPROTO_UDP))
        return udp_input(packet, !self ? NULL : ipv4 ? &self->ipv4 : &self->ipv6);
    return packet->protocol == (ipv4 ? IPPROTO_ICMP : IPPROTO_ICMPV6) ? NET_PASS
                                                                      : COUNTER_DROP_NOT_UDP;
}

static inline size_t frame_ip_header_bytes(const struct peer *to)
{
    return to->address.family == ADDRESS_IPV6 ? sizeof(struct ipv6_header)
                                              : sizeof(struct ipv4_header);
}

static inline uint64_t frame_address_sum(const struct peer *from, const struct peer *to)
{
    return to->address.family == ADDRESS_IPV6 ? ipv6_address_sum(from->address.ip, to->address.ip)
                                              : ipv4_address_sum(from->address.ip, to->address.ip);
}

/* Writes the Ethernet and IP headers, and returns where their payload lies. */
static inline uint8_t *frame_begin(uint8_t *frame, const struct peer *from, const struct peer *to,
                                   uint8_t protocol, size_t payload_size)
{
    uint8_t *ip = frame + sizeof(struct ethernet_header);
    if (to->address.family == ADDRESS_IPV6) {
        ethernet_output((void *)frame, from->mac, to->mac, ETHERNET_TYPE_IPV6);
        ipv6_output((void *)ip, from, to, protocol, payload_size);
        return ip + sizeof(struct ipv6_header);
    }
    ethernet_output((void *)frame, from->mac, to->mac, ETHERNET_TYPE_IPV4);
    ipv4_output((void *)ip, from, to, protocol, payload_size);
    return ip + sizeof(struct ipv4_header);
}

/* frame_output(), all but udp_seal(). */
static inline struct udp_header *frame_output_unsealed(uint8_t *frame, const struct peer *from,
                                                       const struct peer *to, size_t datagram_size)
{
    size_t size = sizeof(struct udp_header) + datagram_size;
    struct udp_header *udp = (void *)frame_begin(frame, from, to, IPPROTO_UDP, size);
    udp_output(udp, from, to, size);
    return udp;
}

/*
 * Writes the headers of the datagram that lies at `frame + wire_bytes(&to->address, 0)`, and
 * returns the frame's size. Padding a short frame is left to the device.
 */
static inline size_t frame_output(uint8_t *frame, const struct peer *from, const struct peer *to,
                                  size_t datagram_size)
{
    udp_seal(frame_output_unsealed(frame, from, to, datagram_size), frame_address_sum(from, to));
    return wire_bytes(&to->address, datagram_size);
}
