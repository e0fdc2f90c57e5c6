/* What an appliance is in a cluster. */
#pragma once

#include "protocol/base/common.h"

enum cluster_role {
    ROLE_ALONE,
    ROLE_ORIGIN,
    ROLE_EDGE,
};

/* NULL after the last. */
static inline const char *role_name(unsigned role)
{
    static const char *const names[] = {
        [ROLE_ALONE] = "alone", [ROLE_ORIGIN] = "origin", [ROLE_EDGE] = "edge"};
    return role < COUNT_OF(names) ? names[role] : NULL;
}
