/* Makes the tries of one run: a single one, the best of some, or a search. */
#pragma once

#include "bench/suite/results.h"

struct sitting {
    json_t *results;
    const char *started; /* when this start of the suite was */
    bool quick;
    size_t number, total; /* of the run, for the progress */
    size_t failures;
};

/* Replaces the run's entry in the results. False only for a signal, which leaves the old one. */
bool conduct_run(struct sitting *sitting, const struct run *run, struct throng_error *error);
