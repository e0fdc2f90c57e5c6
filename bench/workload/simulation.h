/* Plays a workload through libthrong-server, and keeps the record of what it wrote. */
#pragma once

#include <throng/server.h>

#include "bench/check/record.h"
#include "bench/workload/fault.h"
#include "bench/workload/walker.h"
#include "bench/workload/workload.h"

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
    struct walker *walkers; /* one for each mover */
    uint64_t props_changed;
    const struct throng_class *shot_class;

    throng_actor *handles;      /* by actor */
    throng_actor *shot_handles; /* a ring, as the record's shots */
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

/* For workloads ------------------------------------------------------------------------------- */

/*
 * How often a thing that happens `per_s` times a second does so in the step that is being played.
 * `phase` shifts it by so many steps.
 */
uint32_t simulation_beats(const struct simulation *simulation, double per_s, uint32_t phase);

/* The first call of libthrong-server that fails is reported by the step's commit. */
void simulation_fail(struct simulation *simulation, enum throng_status status);

static inline void simulation_expect(struct simulation *simulation, enum throng_status status)
{
    if (UNLIKELY(status != THRONG_OK))
        simulation_fail(simulation, status);
}

static inline bool simulation_has_failed(const struct simulation *simulation)
{
    return simulation->failure.status != THRONG_OK;
}
