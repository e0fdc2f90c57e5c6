/* PrepConnections, for a whole pass: how many connections the throttle lets it serve. */
#pragma once

#include "dataplane/model.h"

/* All zero at the start. */
struct throttle {
    double credit; /* the fraction of a connection that is left over */
    uint64_t last_us;
};

/* `own` of the appliance's `all` connections are this shard's. */
uint32_t prep_connections(struct throttle *throttle, const struct model *model, uint32_t own,
                          uint32_t all, uint64_t now_us);
