/* The two processes that a live run forks, and the memory through which it directs them. */
#pragma once

#include "bench/live/site.h"

enum phase {
    PHASE_PLAY,
    PHASE_SETTLE, /* the simulation stops, and the swarm makes the final check */
    PHASE_LEAVE,  /* the simulation exits; the swarm says goodbye, and stops polling */
    PHASE_EXIT,   /* the appliance has let go of the wire, so the swarm may too */
};

struct swarm_sample {
    uint64_t at_us;
    uint64_t idle_us; /* so far: the sleep that it took for want of a packet */
    struct tally tally;
};

/* Each group of fields has one writer. A role's error is valid once it has exited. */
struct stage {
    struct {
        _Atomic enum phase phase;
        _Atomic enum cue cue;
        _Atomic uint64_t samples_wanted;
    } director;
    struct {
        atomic_bool at_rest; /* its last step has been applied */
        _Atomic uint64_t commits_merged;
        struct throng_error error;
    } simulation;
    struct {
        atomic_bool judged, parked;
        _Atomic uint64_t samples_taken;
        struct swarm_sample sample;
        struct throng_error error;
    } swarm;
};

struct script {
    const struct options *options;
    const struct site *site;
    struct record *record;
    struct stage *stage;
};

/* For child_start(), with a `struct script`. */
int role_simulation(void *context);
int role_swarm(void *context);
