#include "dataplane/net/arp.h"

#include "dataplane/net/ethernet.h"
#include "dataplane/net/ipv4.h"

struct arp_party {
    uint8_t mac[ETHERNET_ADDRESS_BYTES], ip[IPV4_ADDRESS_BYTES];
};

struct arp_header {
    uint8_t kind[6]; /* the types and sizes of the two kinds of address */
    uint16_t operation;
    struct arp_party sender, target;
} __attribute__((packed, may_alias));

static const uint8_t IPV4_OVER_ETHERNET[] = {
    0, 1, 8, 0, ETHERNET_ADDRESS_BYTES, IPV4_ADDRESS_BYTES};

static struct peer party_read(const struct arp_party *party)
{
    struct peer peer = {0};
    memcpy(peer.mac, party->mac, sizeof party->mac);
    ipv4_note(&peer, party->ip);
    return peer;
}

static void party_write(struct arp_party *party, const struct peer *peer)
{
    memcpy(party->mac, peer->mac, sizeof party->mac);
    memcpy(party->ip, peer->address.ip, sizeof party->ip);
}

enum counter arp_input(const struct inbound *packet, struct arp *arp)
{
    const struct arp_header *header = (const void *)packet->data;
    if (packet->size < sizeof *header)
        return COUNTER_DROP_TRUNCATED;
    uint16_t operation = be16toh(header->operation);
    if (memcmp(header->kind, IPV4_OVER_ETHERNET, sizeof header->kind) != 0 ||
        (operation != ARP_REQUEST && operation != ARP_REPLY))
        return COUNTER_DROP_OTHER_ARP;
    /* The sender's IP address is not checked: a probe has none (RFC 5227, 2.1.1). */
    if (mac_is_group(header->sender.mac))
        return COUNTER_DROP_BAD_SOURCE;
    *arp = (struct arp){operation, party_read(&header->sender), party_read(&header->target)};
    return NET_PASS;
}

void arp_output(struct own_frame *frame, const struct arp *arp)
{
    frame->size = SHORTEST_FRAME_BYTES;
    struct ethernet_header *ethernet = memset(frame->data, 0, frame->size);
    const uint8_t *to = arp->operation == ARP_REQUEST ? ETHERNET_BROADCAST : arp->target.mac;
    ethernet_output(ethernet, arp->sender.mac, to, ETHERNET_TYPE_ARP);

    struct arp_header *header = (void *)(ethernet + 1);
    memcpy(header->kind, IPV4_OVER_ETHERNET, sizeof header->kind);
    header->operation = htobe16(arp->operation);
    party_write(&header->sender, &arp->sender);
    party_write(&header->target, &arp->target);
}
