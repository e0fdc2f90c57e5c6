/* IPv6 (RFC 8200) as a carrier of UDP and ICMPv6. Nothing is fragmented, in either direction. */
#pragma once

#include "dataplane/net/step.h"

struct ipv6_header {
    uint32_t version_and_flow;
    uint16_t payload_size;
    uint8_t next, hops;
    uint8_t from[IPV6_ADDRESS_BYTES], to[IPV6_ADDRESS_BYTES];
} __attribute__((packed, may_alias));

extern const struct peer IPV6_ALL_NODES;

static inline bool ipv6_is_link_local(const uint8_t *ip)
{
    return ip[0] == 0xfe && (ip[1] & 0xc0) == 0x80;
}

/* Not unspecified, loopback, IPv4-mapped or multicast (RFC 4291, 2.4 and 2.5.5). */
bool ipv6_is_host(const uint8_t *ip);

struct peer ipv6_peer(const uint8_t *ip);

/* The multicast group in which the owner of `ip` is asked for, with its MAC. */
struct peer ipv6_solicited_node(const uint8_t *ip);

uint64_t ipv6_address_sum(const uint8_t *from, const uint8_t *to);

/*
 * Passes whole packets for `self`, or for anyone when that is NULL. It skips extension headers.
 * Only ICMPv6 may be for a group or the link-local address, or from the unspecified one.
 */
enum counter ipv6_input(struct inbound *packet, const struct identity *self);

void ipv6_output(struct ipv6_header *header, const struct peer *from, const struct peer *to,
                 uint8_t next, size_t payload_size);
