/* IPv4 (RFC 791) as a carrier of UDP and ICMP. Nothing is fragmented, in either direction. */
#pragma once

#include "dataplane/net/checksum.h"
#include "dataplane/net/ethernet.h"
#include "protocol/base/bytes.h"

enum {
    IPV4_PLAIN = 0x45, /* version 4, and a header of five words */
    IPV4_DONT_FRAGMENT = 0x4000,
    IPV4_FRAGMENT_MASK = 0x3fff, /* "more fragments", and the offset */
};

struct ipv4_header {
    uint8_t version_and_words, service;
    uint16_t size, id, fragment;
    uint8_t hops, protocol;
    uint16_t checksum;
    uint8_t from[IPV4_ADDRESS_BYTES], to[IPV4_ADDRESS_BYTES];
} __attribute__((packed, may_alias));

static inline bool ipv4_equal(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a, b, IPV4_ADDRESS_BYTES) == 0;
}

/* Not "this network", loopback, multicast or broadcast (RFC 1122, 3.2.1.3). */
static inline bool ipv4_is_host(const uint8_t *ip)
{
    return ip[0] != 0 && ip[0] != 127 && ip[0] < 224;
}

static inline void ipv4_note(struct peer *peer, const uint8_t *ip)
{
    memcpy(peer->address.ip, ip, IPV4_ADDRESS_BYTES);
    peer->address.family = ADDRESS_IPV4;
}

static inline uint64_t ipv4_address_sum(const uint8_t *from, const uint8_t *to)
{
    return load_uint(from, IPV4_ADDRESS_BYTES) + load_uint(to, IPV4_ADDRESS_BYTES);
}

static inline bool ipv4_is_intact(const uint8_t *header, size_t header_size)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < sizeof(struct ipv4_header); at += 4)
        sum += load_uint(header + at, 4);
    if (UNLIKELY(header_size > sizeof(struct ipv4_header)))
        sum = checksum_sum(header, header_size);
    return checksum_finish(sum) == 0;
}

/* Passes whole packets for `self`, or for anyone when that is NULL. It skips options. */
static inline enum counter ipv4_input(struct inbound *packet, const struct identity *self)
{
    const struct ipv4_header *header = (const void *)packet->data;
    if (UNLIKELY(packet->size < sizeof *header))
        return COUNTER_DROP_TRUNCATED;
    size_t header_size = (size_t)(header->version_and_words & 0xf) * 4;
    size_t size = be16toh(header->size); /* not the frame's, which may be padded */
    if (UNLIKELY(header->version_and_words >> 4 != 4 || header_size < sizeof *header ||
                 size < header_size))
        return COUNTER_DROP_BAD_HEADER;
    if (UNLIKELY(size > packet->size))
        return COUNTER_DROP_TRUNCATED;
    if (UNLIKELY(!ipv4_is_intact(packet->data, header_size)))
        return COUNTER_DROP_IP_CHECKSUM;
    if (UNLIKELY(mac_is_group(packet->to.mac))) /* RFC 1122, 3.3.6 */
        return COUNTER_DROP_OTHER_MAC;
    if (UNLIKELY(self &&
                 !(self->ipv4.address.family && ipv4_equal(header->to, self->ipv4.address.ip))))
        return COUNTER_DROP_OTHER_IP;
    if (UNLIKELY(!ipv4_is_host(header->from) || ipv4_equal(header->from, header->to)))
        return COUNTER_DROP_BAD_SOURCE;
    if (UNLIKELY(header->fragment & htobe16(IPV4_FRAGMENT_MASK)))
        return COUNTER_DROP_FRAGMENT;

    packet->protocol = header->protocol;
    packet->address_sum = ipv4_address_sum(header->from, header->to);
    ipv4_note(&packet->from, header->from);
    ipv4_note(&packet->to, header->to);
    inbound_narrow(packet, header_size, size);
    return NET_PASS;
}

/* A packet that may not be fragmented needs no id (RFC 6864, 4.1). */
static inline void ipv4_output(struct ipv4_header *header, const struct peer *from,
                               const struct peer *to, uint8_t protocol, size_t payload_size)
{
    uint16_t size = htobe16((uint16_t)(sizeof *header + payload_size));
    /* Summed from the values: reading back what was just stored in pieces would stall. */
    uint64_t fixed_sum = (uint64_t)htobe16(IPV4_PLAIN << 8) + htobe16(IPV4_DONT_FRAGMENT) +
                         htobe16(IP_HOPS << 8 | protocol);
    *header = (struct ipv4_header){
        .version_and_words = IPV4_PLAIN,
        .size = size,
        .fragment = htobe16(IPV4_DONT_FRAGMENT),
        .hops = IP_HOPS,
        .protocol = protocol,
        .checksum =
            checksum_finish(fixed_sum + size + ipv4_address_sum(from->address.ip, to->address.ip)),
    };
    memcpy(header->from, from->address.ip, sizeof header->from);
    memcpy(header->to, to->address.ip, sizeof header->to);
}
