/* The running appliance as operators see it. Only the control thread touches this. */
#pragma once

#include "control/admin/figures/rates.h"
#include "control/admin/seat.h"
#include "control/world/classes.h"
#include "control/world/controls.h"
#include "control/world/queries.h"
#include "control/world/sources.h"
#include "dataplane/meters.h"
#include "dataplane/port/nic.h"

/* X(NAME, name, meaning): what the control thread counts outside the world. */
#define CONTROL_COUNTERS(X)                                                                 \
    X(ADMIN_REQUESTS, "admin_requests", "admin requests carried out")                       \
    X(ADMIN_REFUSED, "admin_refused", "admin requests and connections refused")             \
    X(ADMIN_TIMEOUTS, "admin_timeouts", "admin connections closed for being idle too long") \
    X(FEEDS_ATTACHED, "feeds_attached", "feeds accepted")                                   \
    X(FEEDS_FAILED, "feeds_failed", "feeds that ended in an error")

enum control_counter {
#define X(NAME, ...) CONTROL_##NAME,
    CONTROL_COUNTERS(X)
#undef X
    CONTROL_COUNTER_COUNT
};

struct appliance {
    struct world *world;
    struct shard *shards[MAX_SHARDS]; /* as many as the world's capacity says */
    struct realm *realm;
    struct realm *feed_keys; /* of TCP feeds; NULL in tests */
    const char *device;      /* NULL: kernel sockets */
    struct address listen, public_address;
    struct address also_listen; /* of the other family, or ADDRESS_NONE */
    struct address http;        /* or ADDRESS_NONE */
    struct address feed_listen; /* or ADDRESS_NONE */
    struct random random;
    struct instant (*now)(void);
    uint64_t started_us;
    uint64_t counters[CONTROL_COUNTER_COUNT];

    const struct board *board; /* for other threads, as readers of liburcu; NULL in tests */
    struct nic *nic;           /* the device, or the kernel's sockets; NULL in tests */
    struct upkeep *upkeep;     /* the daemon's settings, log and events; NULL in tests */
    struct seat seat;
    bool is_draining;
    struct histogram admin_turns; /* how long each request held the control thread */
    struct samples samples;
};
