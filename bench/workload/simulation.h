/* Plays a workload through libthrong-server, and keeps the record of what it wrote. */
#pragma once

#include <throng/server.h>

#include "bench/check/record.h"
#include "bench/workload/walker.h"
#include "bench/workload/workload.h"

/* Ways to tell the appliance something other than the record, to show that the check sees it. */
enum fault {
    FAULT_NONE,
    FAULT_MISSING, /* one player is withheld */
    FAULT_EXTRA,   /* one client gets an actor that is not in the record */
    FAULT_TORN,    /* one player's yaw is a frame behind its position */
    FAULT_STALE,   /* one player is soon no longer written */
    FAULT_COUNT,
};

struct simulation_config {
    const struct workload *workload;
    uint64_t seed;
    uint32_t tick_hz;
    enum fault fault;
    const char *feed_path; /* NULL: the caller carries the server's bytes */
    uint64_t (*clock_us)(void *context);
    void *clock_context;
};

enum {
    SIMULATION_MAX_IN_FLIGHT = 4096 /* commits */
};

struct simulation {
    struct simulation_config config;
    struct throng_server *server;
    struct record *record;
    struct throng_error failure; /* the first */

    /* The workload's. */
    struct dice dice;
    struct walker *walkers; /* one for each player */

    throng_actor *handles; /* by actor */
    uint64_t commits_sent, commits_applied;
    uint64_t last_steps[SIMULATION_MAX_IN_FLIGHT]; /* that each commit carries, as a ring */
};

/* Connects, and commits the workload's actors as the first step. */
struct simulation *simulation_create(const struct simulation_config *config, struct record *record,
                                     struct throng_error *error);
void simulation_destroy(struct simulation *simulation);

/* Plays one more step, and commits it. */
bool simulation_step(struct simulation *simulation, struct throng_error *error);

/* Waits up to `timeout_ms` for the appliance to apply every step. False only if the feed failed. */
bool simulation_wait(struct simulation *simulation, int timeout_ms, struct throng_error *error);

/* Destroys the workload's actors, for an appliance that outlives the run. */
bool simulation_clear(struct simulation *simulation, struct throng_error *error);

/* For workloads. After a failure they do nothing. */
const struct throng_class *simulation_add_class(struct simulation *simulation, const char *path,
                                                double cull_m);
void simulation_spawn(struct simulation *simulation, uint32_t actor, const struct throng_class *cls,
                      struct pose pose);
void simulation_move(struct simulation *simulation, uint32_t player, struct pose pose);
