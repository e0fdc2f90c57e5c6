/* `throng-bench suite`: the standard set of runs, judged, tabled and drawn. */
#pragma once

#include "protocol/base/error.h"

struct suite_options {
    const char *only, *out_dir;
    bool peers, quick, redraw, list, help;
};

/* Reads the words after "suite", which end with NULL. A failure is one of usage. */
bool suite_parse(char *const *words, struct suite_options *options, struct throng_error *error);

/* False if a run failed, once all the others are made. A bar that is missed is no failure. */
bool suite_run(const struct suite_options *options, struct throng_error *error);
