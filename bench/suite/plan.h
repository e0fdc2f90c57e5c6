/* The standard set: every run, and the bars that it is judged by. */
#pragma once

#include "bench/options.h"

#define PLAN_TICK_HZ 30
#define PLAN_SERVED 0.98   /* of the frames, for a live run to hold */
#define PLAN_P99_MS 40     /* for live arena */
#define PLAN_LEAST_SEEN 85 /* updates in a client-tick, for a figure of arena to count */

enum {
    MOST_BARS = 5,
    MOST_RUN_WORDS = 6,
};

enum program {
    PROGRAM_COST,
    PROGRAM_LIVE,
    PROGRAM_TEXTBOOK,
    PROGRAM_SDK,
    PROGRAM_DRILL,
    PROGRAM_ENET,
    PROGRAM_COLYSEUS,
};

enum sense {
    AT_MOST,
    AT_LEAST,
};

/* What a bar's figure is divided by. */
enum base {
    BASE_NONE,
    BASE_CLIENTS, /* those that the run asked for */
    BASE_RUN,     /* the same figure of another run */
    BASE_PEAK,    /* the highest such figure of any other plain live arena */
};

struct bar {
    const char *what;
    const char *key; /* in the report, as results_number() takes it */
    enum sense sense;
    double limit;
    enum base base;
    const char *other; /* for BASE_RUN */
};

struct run {
    const char *part, *name;
    enum program program;
    uint32_t clients;                  /* 0: as the search for the most that hold finds */
    const char *words[MOST_RUN_WORDS]; /* the workload, and more flags */
    enum port_kind port;
    bool is_overload; /* with no `clients`, it has twice the most that held */
    struct bar bars[MOST_BARS];
};

/* In the order to run them. NULL after the last. */
const struct run *plan_run(size_t index);

/* Whether it is live arena over memif with no other flag, which only --clients sets apart. */
bool run_is_plain_arena(const struct run *run);

static inline bool run_is_search(const struct run *run)
{
    return !run->clients && !run->is_overload;
}

static inline bool run_is_peer(const struct run *run)
{
    return run->program == PROGRAM_ENET || run->program == PROGRAM_COLYSEUS;
}

/* Whether another run has a bar that is a ratio to this one. */
bool run_is_base(const struct run *run);
