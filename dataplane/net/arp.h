/* ARP (RFC 826) for IPv4 over Ethernet. */
#pragma once

#include "dataplane/net/step.h"

enum arp_operation {
    ARP_REQUEST = 1,
    ARP_REPLY = 2,
};

struct arp {
    enum arp_operation operation;
    struct peer sender, target; /* without ports; a request seeks the target's MAC */
};

/* Reads a packet that frame_input() has passed as ETHERNET_TYPE_ARP. */
enum counter arp_input(const struct inbound *packet, struct arp *arp);

/* Writes a whole frame. A request is broadcast. */
void arp_output(struct own_frame *frame, const struct arp *arp);
