/* `throng-bench cost`: the CPU time of the shards and of control, in turn with the floor's. */
#pragma once

#include "bench/report.h"

/* A run that reached its end gives a report, also when it fails. Once a process. */
bool cost_run(const struct options *options, json_t **report, struct throng_error *error);
