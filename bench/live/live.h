/* `throng-bench live`: the real throngd, a simulation and a swarm, as processes, in real time. */
#pragma once

#include "bench/live/figures.h"

/* One who watches a run. When either call returns false, the run ends with that error. */
struct audience {
    /* Several times a second, until every client has state. May be NULL. */
    bool (*joining)(void *context, const struct tally *tally, struct throng_error *error);
    /* After each second of the measurement, counting from 1. */
    bool (*second)(void *context, uint32_t second, const struct figures *figures,
                   const struct sample *sample, struct throng_error *error);
    void *context;
};

/* `audience` may be NULL. A run that reached its end gives a report, also when it fails. */
bool live_run(struct options *options, const struct audience *audience, json_t **report,
              struct throng_error *error);
