/* The steps in a row: between an Ethernet frame and the datagram in it. */
#pragma once

#include "dataplane/net/ethernet.h"
#include "dataplane/net/udp.h"

struct frame_headers {
    struct ethernet_header ethernet;
    struct ipv4_header ipv4;
    struct udp_header udp;
};

enum {
    FRAME_HEADER_BYTES = sizeof(struct frame_headers)
};

/*
 * Returns the drop to count, or NET_PASS. Then `packet` is the datagram with both of its ends, or,
 * if its ethertype is ETHERNET_TYPE_ARP, what arp.h reads. With a NULL `self`, any destination will
 * do.
 */
static inline enum counter frame_input(struct inbound *packet, const struct peer *self)
{
    enum counter drop = ethernet_input(packet, self);
    if (drop != NET_PASS || packet->ethertype == ETHERNET_TYPE_ARP)
        return drop;
    drop = ipv4_input(packet, self);
    return drop != NET_PASS ? drop : udp_input(packet, self);
}

/*
 * Writes the headers of the datagram that lies at `frame + FRAME_HEADER_BYTES`, and returns the
 * frame's size. Padding a short frame is left to the device.
 */
static inline size_t frame_output(uint8_t *frame, const struct peer *from, const struct peer *to,
                                  size_t datagram_size)
{
    struct frame_headers *headers = (void *)frame;
    ethernet_output(&headers->ethernet, from->mac, to->mac, ETHERNET_TYPE_IPV4);
    ipv4_output(&headers->ipv4, from, to, sizeof headers->udp + datagram_size);
    udp_output(&headers->udp, from, to, datagram_size);
    return sizeof *headers + datagram_size;
}
