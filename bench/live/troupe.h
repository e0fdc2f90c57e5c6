/* The processes of a live run: those of the site, the simulation and the swarm. */
#pragma once

#include "bench/live/relaying.h"
#include "bench/live/roles.h"

enum process {
    PROCESS_APPLIANCE,
    PROCESS_SIMULATION,
    PROCESS_SWARM,
    PROCESS_COUNT,
};

/* All the running totals at one moment. */
struct sample {
    struct swarm_sample swarm;
    struct counts counts;
    uint64_t steps, commits_merged;
    uint64_t cpu_ns[PROCESS_COUNT], resident_bytes[PROCESS_COUNT];
    struct relaying relaying; /* with --edges */
};

struct troupe {
    struct site site;
    struct script script;
    struct child simulation, swarm;
    struct relaying relaying; /* as last read */
};

/* `troupe` is all zero. Call troupe_stop() whatever happens. */
bool troupe_start(struct troupe *troupe, struct options *options, struct throng_error *error);

/* These fail when a signal comes, a process ends, or one does not do its part in time. */
bool troupe_wait_until(struct troupe *troupe, uint64_t due_us, struct throng_error *error);
bool troupe_sample(struct troupe *troupe, struct sample *sample, struct throng_error *error);

/* Stops the simulation, and waits for the final check. */
bool troupe_settle(struct troupe *troupe, struct throng_error *error);

/* Leaves no process or file. `error` is NULL after a failure, which makes it less patient. */
bool troupe_stop(struct troupe *troupe, struct throng_error *error);
