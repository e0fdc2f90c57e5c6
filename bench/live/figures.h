/* What happened between two samples of a live run. */
#pragma once

#include "bench/live/troupe.h"

struct figures {
    double seconds;
    double served_ratio, steps_ratio; /* of what the tick rate asks for */
    double updates_per_s, kbit_per_client;
    double p50_ms, p99_ms;
    double cpu_share[PROCESS_COUNT]; /* of one core */
    const char *bottleneck;          /* "none", "egress", "simulation", "swarm" or "appliance" */
};

struct figures figures_between(const struct options *options, const struct sample *from,
                               const struct sample *to);

/*
 * The report of a run that was measured between two samples, and had `last` once it had settled.
 * `calm` is from before any junk.
 */
json_t *figures_report(const struct options *options, const struct sample *calm,
                       const struct sample *from, const struct sample *to,
                       const struct tally *last);
