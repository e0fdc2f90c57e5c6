/* The daemon's part in a cluster: it joins the cluster's core, NATS, the event loop and the log. */
#pragma once

#include "control/admin/appliance.h"
#include "control/daemon/settings.h"

struct event_base;

/* All zero is a lone appliance, for which these do nothing. Only the control thread calls them. */
struct clustering {
    struct appliance *appliance;
    struct event_base *base;
    struct ferry *ferry;
    struct event *arrival;
    struct throng_error fatal; /* why it has ended the event loop */
};

/* What only libnats can tell of the settings. Call it before there is any other thread. */
bool clustering_check(const struct settings *settings, struct throng_error *error);

/* Once the world has its classes, and before a shard runs. It does not wait for NATS. */
bool clustering_start(struct clustering *clustering, struct appliance *appliance,
                      struct event_base *base, const struct settings *settings,
                      struct throng_error *error);

/* Call it after world_poll(). */
void clustering_tend(struct clustering *clustering, struct instant now);

/* Says goodbye to the others. Call it before the world is destroyed. */
void clustering_stop(struct clustering *clustering);
