/* What it costs to go through NATS and an edge, in a live run with --edges. */
#pragma once

#include "bench/live/site.h"

/* Running totals. */
struct relaying {
    struct broker_counts broker;
    struct share origin;
    uint64_t published_bytes; /* by all appliances */
    uint64_t gaps;
    struct {
        uint64_t origin, edges;
    } control_ns;
    uint64_t edges_ns, broker_ns; /* of all their threads */
    struct latencies transits;    /* one for each frame and edge */
    uint64_t timed[MOST_EDGES];   /* the last frame of each edge that is among them */
};

struct sample;

/* `relaying` is all zero, or the last reading. An appliance keeps only a few seconds of times. */
bool relaying_read(const struct site *site, struct relaying *relaying, struct throng_error *error);

/* Of a run that was measured between two samples, and had `last` once it had settled. */
void relaying_report(json_t *report, const struct options *options, const struct sample *from,
                     const struct sample *to, const struct sample *last);
