/* What the suite measured, as Markdown. Each prints nothing if it has no run to show. */
#pragma once

#include "bench/suite/results.h"

/* All of these come after bars_conclude(). */
void table_bars(FILE *out, const json_t *results);
void table_live(FILE *out, const json_t *results);
void table_cost(FILE *out, const json_t *results);
void table_ports(FILE *out, const json_t *results);
void table_edge(FILE *out, const json_t *results);
void table_peers(FILE *out, const json_t *results);
void table_survival(FILE *out, const json_t *results);
void table_troubles(FILE *out, const json_t *results);
