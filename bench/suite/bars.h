/* Judges runs against their bars. */
#pragma once

#include "bench/suite/results.h"

enum verdict {
    BAR_MET,
    BAR_MISSED,
    BAR_FAILED,   /* the run did, so there is no figure */
    BAR_UNJUDGED, /* it was not made, or what it is measured against was not */
};

struct judgement {
    enum verdict verdict;
    double figure; /* or NAN */
    bool apart;    /* it is a ratio to a figure from another start of the suite */
};

const char *verdict_name(enum verdict verdict);

/* `try` is one of the run's, or NULL. */
struct judgement bar_judge(const json_t *results, const struct run *run, const struct bar *bar,
                           const json_t *try);

/* How many of its bars a try misses, or fails. */
unsigned bars_unmet(const json_t *results, const struct run *run, const json_t *try);

/* Sets each run's `best`, and the list `bars`, from the tries alone. */
void bars_conclude(json_t *results);
