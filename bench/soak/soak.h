/* `throng-bench soak`: a long live run under a memory cap, in which no process may keep growing. */
#pragma once

#include "bench/report.h"

/* A run that reached its end gives a report, also when it fails. The cap stays on this process. */
bool soak_run(struct options *options, json_t **report, struct throng_error *error);
