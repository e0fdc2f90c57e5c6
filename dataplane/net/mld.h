/*
 * Multicast listener discovery (RFC 2710 and RFC 3810), for the one group that we join. A switch
 * that snoops sends solicitations only where their group has been reported.
 */
#pragma once

#include "dataplane/net/step.h"

enum {
    MLD_QUERY = 130
};

enum mld_report {
    MLD_JOINED,
    MLD_LISTENING,
    MLD_LISTENING_V1,
};

/* Passes a query that icmp_input() has passed, if it asks about our group, and picks the answer. */
enum counter mld_input(const struct inbound *packet, const struct identity *self,
                       enum mld_report *answer);

/* Writes a whole frame. */
void mld_output(struct own_frame *frame, const struct identity *self, enum mld_report report);
