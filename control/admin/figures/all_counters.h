/* Every counter of the appliance in one table: the shards', control's, the device's and so on. */
#pragma once

#include "control/admin/appliance.h"

enum counter_source {
    COUNTED_BY_SHARDS,
    COUNTED_BY_WORLD,
    COUNTED_BY_CONTROL,
    COUNTED_BY_NIC,
    COUNTED_BY_CLUSTER,
    COUNTED_BY_NATS,
};

struct any_counter {
    const char *name, *meaning;
    enum counter_source source;
    size_t which; /* its source's enum, or an offset in its source's status */
};

/* The shards' come first, so that an enum counter is an index. */
extern const struct any_counter all_counters[];
extern const uint32_t all_counters_count;

#define DROP_PREFIX "drop_"
#define CLUSTER_PREFIX "cluster_"

/* Whether it counts packets that came in and were not handled. */
bool any_counter_is_drop(const struct any_counter *counter);

/* False for one of the device's that this device does not keep, and a cluster's when alone. */
bool any_counter_is_known(const struct any_counter *counter, const struct appliance *appliance);

/* The shards' are summed. One that is not known is 0. */
uint64_t any_counter_read(const struct any_counter *counter, const struct appliance *appliance);
