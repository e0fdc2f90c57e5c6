/* The suite's three plots, as SVG. Each draws what the results have, and says so if that is
 * nothing. */
#pragma once

#include "bench/suite/results.h"

void plot_cost(FILE *out, const json_t *results);
void plot_clients(FILE *out, const json_t *results);
void plot_latency(FILE *out, const json_t *results);
