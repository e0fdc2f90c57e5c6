#include "dataplane/net/mld.h"

#include "dataplane/net/frame.h"
#include "dataplane/net/icmp.h"

enum {
    REPORT_V1 = 131,
    REPORT_V2 = 143,
    MODE_IS_EXCLUDE = 2, /* no source, so all are wanted */
    CHANGE_TO_EXCLUDE = 4,
    RECORD_HEADER_BYTES = 4,
    V1_BYTES = sizeof(struct icmp_header) + IPV6_ADDRESS_BYTES,
    V2_BYTES = V1_BYTES + RECORD_HEADER_BYTES, /* the shortest query, and a report of one group */
};

/* A hop-by-hop header with that option (RFC 2711) and two bytes of padding. */
static const uint8_t ROUTER_ALERT[] = {IPPROTO_ICMPV6, 0, 5, 2, 0, 0, 1, 0};

static const struct peer V2_ROUTERS = {
    .address = {.ip = {0xff, 2, [15] = 0x16}, .family = ADDRESS_IPV6},
    .mac = {0x33, 0x33, 0, 0, 0, 0x16},
};

enum counter mld_input(const struct inbound *packet, const struct identity *self,
                       enum mld_report *answer)
{
    /* RFC 3810, 6.2 and 8.1. */
    if ((packet->size != V1_BYTES && packet->size < V2_BYTES) || packet->hops != 1 ||
        !ipv6_is_link_local(packet->from.address.ip))
        return COUNTER_DROP_BAD_NDP;
    struct peer group = ipv6_peer(packet->data + sizeof(struct icmp_header));
    if (!address_is_wildcard(&group.address) && !same_ip(&group, &self->solicited_node))
        return COUNTER_DROP_OTHER_NDP;
    *answer = packet->size == V1_BYTES ? MLD_LISTENING_V1 : MLD_LISTENING;
    return NET_PASS;
}

void mld_output(struct own_frame *frame, const struct identity *self, enum mld_report report)
{
    bool v1 = report == MLD_LISTENING_V1;
    const struct peer *from = &self->link_local, *to = v1 ? &self->solicited_node : &V2_ROUTERS;
    size_t size = v1 ? V1_BYTES : V2_BYTES;
    uint8_t *options =
        frame_begin(frame->data, from, to, IPPROTO_HOPOPTS, sizeof ROUTER_ALERT + size);
    ((struct ipv6_header *)options - 1)->hops = 1;
    memcpy(options, ROUTER_ALERT, sizeof ROUTER_ALERT);

    uint8_t *message = memset(options + sizeof ROUTER_ALERT, 0, size);
    struct icmp_header *header = (void *)message;
    header->type = v1 ? REPORT_V1 : REPORT_V2;
    if (!v1) {
        header->rest[3] = 1; /* the count of records */
        message[sizeof *header] = report == MLD_JOINED ? CHANGE_TO_EXCLUDE : MODE_IS_EXCLUDE;
    }
    memcpy(message + size - IPV6_ADDRESS_BYTES, self->solicited_node.address.ip,
           IPV6_ADDRESS_BYTES);
    icmp_seal(frame, header, size, from, to);
}
