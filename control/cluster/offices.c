/* Which offices an appliance has. */
#include "control/cluster/clients/letters.h"
#include "control/cluster/frames/letters.h"

static const struct office *const frames_offices[] = {
    [ROLE_ORIGIN] = &origin_frames_office,
    [ROLE_EDGE] = &edge_frames_office,
};

static const struct office *const clients_offices[] = {
    [ROLE_ORIGIN] = &origin_clients_office,
    [ROLE_EDGE] = &edge_clients_office,
};

struct cluster *cluster_create(const struct cluster_config *config)
{
    return cluster_create_with(config, frames_offices[config->role], clients_offices[config->role]);
}
