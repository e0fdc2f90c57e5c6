/* The metrics. A family is one name, and each of its rows one series. */
#pragma once

#include "control/admin/appliance.h"
#include "control/admin/figures/exposition.h"

/* What its rows are of, and so which labels they have. */
enum family_rows {
    BY_NOTHING,
    BY_VERSION,
    BY_CHECK,
    BY_CLASS,
    BY_EDGE, /* only at the origin, so that a cluster has each series once */
    BY_SHARD,
    BY_SHARD_AND_POOL,
    BY_SHARD_AND_DROP,
};

struct place_in_family {
    const struct appliance *appliance;
    struct world_status world;
    uint64_t now_us;
    uint32_t shard;        /* 0 unless it is by shard */
    struct peer_info edge; /* if it is by edge */
    uint32_t item;         /* the check, the class, the edge, the pool or the counter */
};

struct family {
    const char *name; /* NULL: this number has no family */
    enum metric_type type;
    enum family_rows rows;
    const char *help;
};

uint32_t family_count(void);
struct family family_at(uint32_t number);

/* Of a counter or a gauge. NaN if this appliance has no such thing. */
double family_value(uint32_t number, const struct place_in_family *at);
const struct histogram *family_histogram(uint32_t number, const struct place_in_family *at);
