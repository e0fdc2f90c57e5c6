#include "dataplane/net/ipv6.h"

#include "dataplane/net/ethernet.h"
#include "protocol/base/bytes.h"

enum {
    VERSION = 6,
    EXTENSION_UNIT_BYTES = 8,
    MOST_EXTENSION_BYTES = 128, /* bounds the walk, as RFC 8504, 5.3 allows */
    OPTION_PAD_ONE = 0,
    OPTION_MUST_BE_KNOWN = 0xc0, /* RFC 8200, 4.2 */
};

const struct peer IPV6_ALL_NODES = {
    .address = {.ip = {0xff, 2, [15] = 1}, .family = ADDRESS_IPV6},
    .mac = {0x33, 0x33, 0, 0, 0, 1},
};

bool ipv6_is_host(const uint8_t *ip)
{
    return ip[0] != 0xff && load_uint(ip, 8);
}

struct peer ipv6_peer(const uint8_t *ip)
{
    struct peer peer = {.address.family = ADDRESS_IPV6};
    memcpy(peer.address.ip, ip, IPV6_ADDRESS_BYTES);
    return peer;
}

/* RFC 4291, 2.7.1 and RFC 2464, 7. */
struct peer ipv6_solicited_node(const uint8_t *ip)
{
    return (struct peer){
        .address = {.ip = {0xff, 2, [11] = 1, 0xff, ip[13], ip[14], ip[15]},
                    .family = ADDRESS_IPV6},
        .mac = {0x33, 0x33, 0xff, ip[13], ip[14], ip[15]},
    };
}

uint64_t ipv6_address_sum(const uint8_t *from, const uint8_t *to)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < IPV6_ADDRESS_BYTES; at += 4)
        sum += load_uint(from + at, 4) + load_uint(to + at, 4);
    return sum;
}

static bool options_can_be_skipped(const uint8_t *header, size_t size)
{
    size_t at = 2;
    while (at < size) {
        if (header[at] == OPTION_PAD_ONE)
            at++;
        else if (header[at] & OPTION_MUST_BE_KNOWN || at + 1 == size)
            return false;
        else
            at += 2 + (size_t)header[at + 1];
    }
    return at == size;
}

static enum counter skip_extensions(struct inbound *packet)
{
    for (size_t skipped = 0;;) {
        uint8_t kind = packet->protocol;
        if (kind == IPPROTO_FRAGMENT)
            return COUNTER_DROP_FRAGMENT;
        if (kind != IPPROTO_HOPOPTS && kind != IPPROTO_DSTOPTS && kind != IPPROTO_ROUTING)
            return NET_PASS;
        const uint8_t *header = packet->data;
        size_t size = packet->size < 2 ? SIZE_MAX : ((size_t)header[1] + 1) * EXTENSION_UNIT_BYTES;
        if (size > packet->size)
            return COUNTER_DROP_TRUNCATED;
        if ((kind == IPPROTO_HOPOPTS && skipped) || skipped + size > MOST_EXTENSION_BYTES)
            return COUNTER_DROP_EXTENSION;
        /* A route with segments left ends elsewhere, and we forward nothing. */
        if (kind == IPPROTO_ROUTING ? header[3] != 0 : !options_can_be_skipped(header, size))
            return COUNTER_DROP_EXTENSION;
        packet->protocol = header[0];
        inbound_narrow(packet, size, packet->size);
        skipped += size;
    }
}

static bool is_on_link_for(const struct peer *to, const struct identity *self)
{
    return self->ipv6.address.family &&
           (same_ip(to, &self->link_local) || same_ip(to, &self->solicited_node) ||
            same_ip(to, &IPV6_ALL_NODES));
}

static void note(struct peer *peer, const uint8_t *ip)
{
    memcpy(peer->address.ip, ip, IPV6_ADDRESS_BYTES);
    peer->address.family = ADDRESS_IPV6;
}

enum counter ipv6_input(struct inbound *packet, const struct identity *self)
{
    const struct ipv6_header *header = (const void *)packet->data;
    if (UNLIKELY(packet->size < sizeof *header))
        return COUNTER_DROP_TRUNCATED;
    if (UNLIKELY(be32toh(header->version_and_flow) >> 28 != VERSION))
        return COUNTER_DROP_BAD_HEADER;
    size_t size = sizeof *header + be16toh(header->payload_size);
    if (UNLIKELY(size > packet->size))
        return COUNTER_DROP_TRUNCATED;
    note(&packet->from, header->from);
    note(&packet->to, header->to);
    bool ours = !self || same_ip(&packet->to, &self->ipv6);
    if (UNLIKELY(!ours && !is_on_link_for(&packet->to, self)))
        return COUNTER_DROP_OTHER_IP;
    if (UNLIKELY(mac_is_group(packet->to.mac) && ipv6_is_host(header->to)))
        return COUNTER_DROP_OTHER_MAC;

    packet->protocol = header->next;
    packet->hops = header->hops;
    packet->address_sum = ipv6_address_sum(header->from, header->to);
    inbound_narrow(packet, sizeof *header, size);
    enum counter drop = skip_extensions(packet);
    if (UNLIKELY(drop != NET_PASS))
        return drop;

    bool icmp = packet->protocol == IPPROTO_ICMPV6;
    if (UNLIKELY(!ours && !icmp))
        return COUNTER_DROP_OTHER_IP;
    if (UNLIKELY(!ipv6_is_host(header->from) || same_ip(&packet->from, &packet->to)) &&
        !(icmp && address_is_wildcard(&packet->from.address)))
        return COUNTER_DROP_BAD_SOURCE;
    return NET_PASS;
}

void ipv6_output(struct ipv6_header *header, const struct peer *from, const struct peer *to,
                 uint8_t next, size_t payload_size)
{
    header->version_and_flow = htobe32((uint32_t)VERSION << 28);
    header->payload_size = htobe16((uint16_t)payload_size);
    header->next = next;
    header->hops = IP_HOPS;
    memcpy(header->from, from->address.ip, sizeof header->from);
    memcpy(header->to, to->address.ip, sizeof header->to);
}
