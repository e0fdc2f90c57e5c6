/* Whether the appliance should be sent players, and what else an operator should know of it. */
#pragma once

#include "control/admin/appliance.h"

enum {
    HEALTH_REASON_BYTES = 256
};

struct health_check {
    const char *name;
    bool is_problem; /* else it is a warning, and leaves the appliance healthy */
    /* `reason` is good only if it fails. */
    bool (*fails)(const struct appliance *appliance, char reason[HEALTH_REASON_BYTES]);
};

extern const struct health_check health_checks[];
extern const uint32_t health_check_count;

bool health_is_good(const struct appliance *appliance);
bool health_check_fails(const struct appliance *appliance, uint32_t check);

/* Gives an object "healthy", "problems" and "warnings". */
void health_put(json_t *object, const struct appliance *appliance);
