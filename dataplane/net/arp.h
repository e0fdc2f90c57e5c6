/* ARP (RFC 826) for IPv4 over Ethernet. */
#pragma once

#include "dataplane/net/step.h"

enum arp_operation {
    ARP_REQUEST = 1,
    ARP_REPLY = 2,
};

enum {
    ARP_FRAME_BYTES = 60 /* the least that Ethernet carries */
};

struct arp {
    enum arp_operation operation;
    struct peer sender, target; /* without ports; a request seeks the target's MAC */
};

/* Reads a packet that ethernet_input() has passed as ETHERNET_TYPE_ARP. */
enum counter arp_input(const struct inbound *packet, struct arp *arp);

/* Passes a request for the address of `self`, and gives the reply to it. */
enum counter arp_answer(const struct inbound *packet, const struct peer *self, struct arp *reply);

/* Writes a whole frame. A request is broadcast. */
void arp_output(uint8_t frame[ARP_FRAME_BYTES], const struct arp *arp);
