/*
 * What the steps from Ethernet to UDP share. They are pure functions over bytes.
 *
 * An input step checks one header, notes its addresses, and narrows the packet to what the header
 * carries. It returns NET_PASS, or the drop to count. An output step writes one header. The fields
 * of a header struct are in network order.
 */
#pragma once

#include <endian.h>

#include "dataplane/port/port.h"

#define NET_PASS COUNTER_COUNT

enum {
    ETHERNET_ADDRESS_BYTES = 6,
    IPV4_ADDRESS_BYTES = 4,
};

/* A frame on its way in. Start with `data` and `size`, and the rest zero. */
struct inbound {
    uint8_t *data;
    size_t size;
    struct peer from, to;
    uint16_t ethertype;
};

static inline void inbound_narrow(struct inbound *packet, size_t start, size_t end)
{
    packet->data += start;
    packet->size = end - start;
}
