/* UDP (RFC 768) over IPv4. */
#pragma once

#include "dataplane/net/ipv4.h"

struct udp_header {
    uint16_t from, to, size, checksum;
} __attribute__((packed, may_alias));

static inline uint64_t udp_pseudo_header_sum(const struct peer *from, const struct peer *to,
                                             size_t udp_size)
{
    return ipv4_address_sum(from, to) + htobe16(IPPROTO_UDP) + htobe16((uint16_t)udp_size);
}

/* Passes datagrams for `self`, or for anyone when that is NULL. */
static inline enum counter udp_input(struct inbound *packet, const struct peer *self)
{
    const struct udp_header *header = (const void *)packet->data;
    if (UNLIKELY(packet->size < sizeof *header))
        return COUNTER_DROP_TRUNCATED;
    size_t size = be16toh(header->size);
    if (UNLIKELY(size < sizeof *header))
        return COUNTER_DROP_BAD_HEADER;
    if (UNLIKELY(size > packet->size))
        return COUNTER_DROP_TRUNCATED;
    if (UNLIKELY(self && be16toh(header->to) != self->address.port))
        return COUNTER_DROP_OTHER_PORT;
    if (UNLIKELY(header->from == 0))
        return COUNTER_DROP_BAD_SOURCE;
    if (UNLIKELY(size - sizeof *header > MAX_DATAGRAM_BYTES))
        return COUNTER_DROP_OVERSIZE;
    /* A checksum of 0 says that the sender computed none. */
    uint64_t sum = udp_pseudo_header_sum(&packet->from, &packet->to, size);
    if (header->checksum && UNLIKELY(checksum_finish(sum + checksum_sum(packet->data, size))))
        return COUNTER_DROP_UDP_CHECKSUM;

    packet->from.address.port = be16toh(header->from);
    packet->to.address.port = be16toh(header->to);
    inbound_narrow(packet, sizeof *header, size);
    return NET_PASS;
}

/* The datagram is in place behind `header`. */
static inline void udp_output(struct udp_header *header, const struct peer *from,
                              const struct peer *to, size_t datagram_size)
{
    size_t size = sizeof *header + datagram_size;
    struct udp_header fields = {
        .from = htobe16(from->address.port),
        .to = htobe16(to->address.port),
        .size = htobe16((uint16_t)size),
    };
    uint16_t checksum =
        checksum_finish(udp_pseudo_header_sum(from, to, size) + fields.from + fields.to +
                        fields.size + checksum_sum((const uint8_t *)(header + 1), datagram_size));
    fields.checksum = checksum ? checksum : 0xffff;
    *header = fields;
}
