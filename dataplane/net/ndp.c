#include "dataplane/net/ndp.h"

#include "dataplane/net/frame.h"
#include "dataplane/net/icmp.h"

enum {
    NDP_HOPS = 255, /* so no router has forwarded it */
    OPTION_UNIT_BYTES = 8,
};

struct ndp_header {
    struct icmp_header icmp;
    uint8_t target[IPV6_ADDRESS_BYTES];
} __attribute__((packed, may_alias));

struct mac_option {
    uint8_t type, units, mac[ETHERNET_ADDRESS_BYTES];
} __attribute__((packed, may_alias));

static uint8_t mac_option_type(enum ndp_type type)
{
    return type == NDP_SOLICITATION ? 1 : 2;
}

static bool read_options(const uint8_t *at, size_t left, struct ndp *ndp)
{
    while (left >= OPTION_UNIT_BYTES) {
        const struct mac_option *option = (const void *)at;
        size_t size = (size_t)option->units * OPTION_UNIT_BYTES;
        if (!size || size > left)
            return false;
        if (option->type == mac_option_type(ndp->type)) {
            if (size != sizeof *option || mac_is_group(option->mac))
                return false;
            ndp->has_mac = true;
            memcpy(ndp->mac, option->mac, sizeof ndp->mac);
        }
        at += size;
        left -= size;
    }
    return !left;
}

/* RFC 4861, 7.1.1 and 7.1.2. */
static bool suits_its_ends(const struct inbound *packet, const struct ndp *ndp)
{
    bool from_nobody = address_is_wildcard(&packet->from.address);
    if (ndp->type == NDP_ADVERTISEMENT)
        return !from_nobody &&
               (ipv6_is_host(packet->to.address.ip) || !(ndp->flags & NDP_SOLICITED));
    struct peer group = ipv6_solicited_node(packet->to.address.ip);
    return !from_nobody || (same_ip(&packet->to, &group) && !ndp->has_mac);
}

enum counter ndp_input(const struct inbound *packet, struct ndp *ndp)
{
    const struct ndp_header *header = (const void *)packet->data;
    if (packet->size < sizeof *header)
        return COUNTER_DROP_TRUNCATED;
    *ndp =
        (struct ndp){header->icmp.type, header->icmp.rest[0], .target = ipv6_peer(header->target)};
    bool valid = packet->hops == NDP_HOPS && !header->icmp.code && ipv6_is_host(header->target) &&
                 read_options(packet->data + sizeof *header, packet->size - sizeof *header, ndp) &&
                 suits_its_ends(packet, ndp);
    return valid ? NET_PASS : COUNTER_DROP_BAD_NDP;
}

void ndp_output(struct own_frame *frame, const struct peer *from, const struct peer *to,
                enum ndp_type type, uint8_t flags, const struct peer *target)
{
    size_t size = sizeof(struct ndp_header) + sizeof(struct mac_option);
    struct ndp_header *header = (void *)frame_begin(frame->data, from, to, IPPROTO_ICMPV6, size);
    ((struct ipv6_header *)header - 1)->hops = NDP_HOPS;
    header->icmp = (struct icmp_header){.type = type, .rest = {flags}};
    memcpy(header->target, target->address.ip, sizeof header->target);

    struct mac_option *option = (void *)(header + 1);
    *option = (struct mac_option){.type = mac_option_type(type), .units = 1};
    memcpy(option->mac, from->mac, sizeof option->mac);
    icmp_seal(frame, &header->icmp, size, from, to);
}
