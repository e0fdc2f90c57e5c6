/* One IEEE 802.1Q tag. */
#pragma once

#include "dataplane/net/step.h"
#include "protocol/base/bytes.h"

enum {
    ETHERNET_TYPE_VLAN = 0x8100,
    VLAN_TAG_BYTES = 4,
    VLAN_ID_MASK = 0xfff, /* the rest is a priority, and a tag with id 0 gives only that */
    HIGHEST_VLAN = 4094,
};

/* Follows the Ethernet header. Passes frames of the VLAN of `self`, or of any when that is NULL. */
static inline enum counter vlan_input(struct inbound *packet, const struct identity *self)
{
    uint16_t id = packet->stripped_tag & VLAN_ID_MASK;
    if (UNLIKELY(packet->ethertype == ETHERNET_TYPE_VLAN)) {
        if (packet->size < VLAN_TAG_BYTES)
            return COUNTER_DROP_TRUNCATED;
        if (id)
            return COUNTER_DROP_VLAN;
        id = be16toh((uint16_t)load_uint(packet->data, 2)) & VLAN_ID_MASK;
        packet->ethertype = be16toh((uint16_t)load_uint(packet->data + 2, 2));
        inbound_narrow(packet, VLAN_TAG_BYTES, packet->size);
    }
    return UNLIKELY(self && id != self->vlan) ? COUNTER_DROP_VLAN : NET_PASS;
}

/* Tags the frame that lies at `frame + VLAN_TAG_BYTES`, which then begins at `frame`. */
static inline void vlan_output(uint8_t *frame, uint16_t id)
{
    memmove(frame, frame + VLAN_TAG_BYTES, 2 * ETHERNET_ADDRESS_BYTES);
    put_u32(frame + 2 * ETHERNET_ADDRESS_BYTES, htobe32((uint32_t)ETHERNET_TYPE_VLAN << 16 | id));
}
