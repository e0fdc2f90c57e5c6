/*
 * The suite's results: one JSON object, laid out in docs/benchmarks.md. Under `runs`, each run has
 * `tries`. A try has a `report` whose figures count, or else `failed` or `skipped` with the reason.
 *
 * Whatever reads them takes NULL or a wrong type for "absent", since the file may have been edited.
 */
#pragma once

#include <jansson.h>

#include "bench/suite/plan.h"

enum {
    RESULTS_VERSION = 1
};

/* Takes `hardware`. */
json_t *results_create(json_t *hardware, bool quick);
json_t *results_load(const char *path, struct throng_error *error);

/* False unless both are from the same kind of machine, and of the same scale. */
bool results_can_merge(const json_t *old, const json_t *fresh, struct throng_error *error);

/* By keys with dots between them: "latency_ms.p99". NAN or NULL if it is not there. */
double results_number(const json_t *object, const char *path);
const char *results_text(const json_t *object, const char *path);

/* These are NULL if the run was not made. */
json_t *results_entry(const json_t *results, const char *name);
json_t *results_tries(const json_t *results, const char *name);
json_t *results_best(const json_t *results, const char *name); /* the try that stands for it */

/* NAN also if the try failed. */
double try_figure(const json_t *try, const char *path);

/* Why its figures do not count, or NULL. */
const char *try_trouble(const json_t *try);
