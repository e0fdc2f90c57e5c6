/* Taking the appliance out of service: no joins, and at a deadline no clients. */
#pragma once

#include "control/admin/appliance.h"

enum drain_stage {
    DRAIN_SERVING,
    DRAIN_WAITING,
    DRAIN_DISCONNECTING,
    DRAIN_DONE, /* it still refuses joins */
};

/* All zero is an appliance that serves. */
struct drain {
    enum drain_stage stage;
    uint64_t deadline_us;  /* 0: none */
    uint32_t disconnected; /* by this drain */
};

/* Begins one, or else only moves its deadline. A `deadline_s` below zero gives none, or keeps it.
 */
void drain_begin(struct drain *drain, struct appliance *appliance, double deadline_s);

/* It fails at an appliance that is out of its cluster, which could serve nobody. */
bool drain_cancel(struct drain *drain, struct appliance *appliance, struct throng_error *error);

/* Call it every few milliseconds. It disconnects a few clients at most. An appliance that is
 * out of its cluster drains unasked. */
void drain_tend(struct drain *drain, struct appliance *appliance, uint64_t now_us);
