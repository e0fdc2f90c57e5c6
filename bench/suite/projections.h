/* What follows from the measured costs by arithmetic alone, as Markdown. */
#pragma once

#include "bench/suite/results.h"

/* Each comes after bars_conclude(), and prints nothing without the runs that it starts from. */
void project_sizing(FILE *out, const json_t *results);
void project_cluster_costs(FILE *out, const json_t *results);
void project_million(FILE *out, const json_t *results);
void project_world_size(FILE *out, const json_t *results);
