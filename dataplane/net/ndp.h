/* Neighbour discovery (RFC 4861): solicitations and advertisements. Routers' messages are not read.
 */
#pragma once

#include "dataplane/net/step.h"

enum ndp_type {
    NDP_SOLICITATION = 135,
    NDP_ADVERTISEMENT = 136,
};

enum ndp_flag {
    NDP_SOLICITED = 0x40,
    NDP_OVERRIDE = 0x20,
};

struct ndp {
    enum ndp_type type;
    uint8_t flags;
    struct peer target;                  /* only its address */
    bool has_mac;                        /* in an option */
    uint8_t mac[ETHERNET_ADDRESS_BYTES]; /* a solicitation's source, an advertisement's target */
};

/* Reads a message of either type that icmp_input() has passed. */
enum counter ndp_input(const struct inbound *packet, struct ndp *ndp);

/* Writes a whole frame, which has the MAC of `from` as its option. */
void ndp_output(struct own_frame *frame, const struct peer *from, const struct peer *to,
                enum ndp_type type, uint8_t flags, const struct peer *target);
