/* The suite's results as Markdown, as docs/performance.md has them. */
#pragma once

#include "bench/suite/results.h"

/* After bars_conclude(). A table for which there is no run is left out. */
void tables_print(FILE *out, const json_t *results);
