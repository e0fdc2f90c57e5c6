/* UDP (RFC 768) over either family. */
#pragma once

#include "dataplane/net/checksum.h"
#include "dataplane/net/step.h"

struct udp_header {
    uint16_t from, to, size, checksum;
} __attribute__((packed, may_alias));

/* `packet` is at its UDP header. A checksum of 0 is none, which only IPv4 allows (RFC 8200, 8.1).
 */
static inline bool udp_is_intact(const struct inbound *packet, size_t size)
{
    const struct udp_header *header = (const void *)packet->data;
    if (UNLIKELY(!header->checksum))
        return packet->from.address.family == ADDRESS_IPV4;
    return packet->checksum_good ||
           !checksum_finish(pseudo_header_sum(packet->address_sum, IPPROTO_UDP, size) +
                            checksum_sum(packet->data, size));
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
    if (UNLIKELY(!udp_is_intact(packet, size)))
        return COUNTER_DROP_UDP_CHECKSUM;

    packet->from.address.port = be16toh(header->from);
    packet->to.address.port = be16toh(header->to);
    inbound_narrow(packet, sizeof *header, size);
    return NET_PASS;
}

/* Leaves the checksum 0, for udp_seal() or the device. */
static inline void udp_output(struct udp_header *header, const struct peer *from,
                              const struct peer *to, size_t size)
{
    *header = (struct udp_header){
        .from = htobe16(from->address.port),
        .to = htobe16(to->address.port),
        .size = htobe16((uint16_t)size),
    };
}

/* The datagram is in place behind `header`. */
static inline void udp_seal(struct udp_header *header, uint64_t address_sum)
{
    size_t size = be16toh(header->size);
    uint16_t checksum = checksum_finish(
        pseudo_header_sum(address_sum, IPPROTO_UDP, size) + header->from + header->to +
        header->size + checksum_sum((const uint8_t *)(header + 1), size - sizeof *header));
    header->checksum = checksum ? checksum : 0xffff;
}
