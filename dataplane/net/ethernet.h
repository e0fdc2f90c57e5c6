/* Ethernet II. */
#pragma once

#include "dataplane/net/step.h"

enum {
    ETHERNET_TYPE_IPV4 = 0x0800,
    ETHERNET_TYPE_ARP = 0x0806,
    ETHERNET_TYPE_IPV6 = 0x86dd,
};

struct ethernet_header {
    uint8_t to[ETHERNET_ADDRESS_BYTES], from[ETHERNET_ADDRESS_BYTES];
    uint16_t type;
} __attribute__((packed, may_alias));

static const uint8_t ETHERNET_BROADCAST[] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
static const uint8_t ETHERNET_ALL_NODES[] = {0x33, 0x33, 0, 0, 0, 1}; /* RFC 2464, 7 */

static inline bool mac_equal(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a, b, ETHERNET_ADDRESS_BYTES) == 0;
}

static inline bool mac_is_group(const uint8_t *mac)
{
    return mac[0] & 1;
}

static inline bool ethernet_is_joined(const uint8_t *group, const struct identity *self)
{
    return mac_equal(group, ETHERNET_BROADCAST) ||
           (self->ipv6.address.family &&
            (mac_equal(group, ETHERNET_ALL_NODES) || mac_equal(group, self->solicited_node.mac)));
}

/* Passes frames for `self` and its groups, or for anyone when that is NULL. */
static inline enum counter ethernet_input(struct inbound *packet, const struct identity *self)
{
    const struct ethernet_header *header = (const void *)packet->data;
    if (UNLIKELY(packet->size < sizeof *header))
        return COUNTER_DROP_TRUNCATED;
    packet->ethertype = be16toh(header->type);
    if (UNLIKELY(self && !mac_equal(header->to, self->ipv4.mac)) &&
        !ethernet_is_joined(header->to, self))
        return COUNTER_DROP_OTHER_MAC;
    if (UNLIKELY(mac_is_group(header->from)))
        return COUNTER_DROP_BAD_SOURCE;

    memcpy(packet->from.mac, header->from, sizeof header->from);
    memcpy(packet->to.mac, header->to, sizeof header->to);
    inbound_narrow(packet, sizeof *header, packet->size);
    return NET_PASS;
}

static inline void ethernet_output(struct ethernet_header *header, const uint8_t *from,
                                   const uint8_t *to, uint16_t type)
{
    memcpy(header->to, to, sizeof header->to);
    memcpy(header->from, from, sizeof header->from);
    header->type = htobe16(type);
}
