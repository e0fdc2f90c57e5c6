/*
 * DPDK's log, kept off the terminal. A failed call returns little more than -1, and says why only
 * here. A panic still reaches standard error.
 */
#pragma once

#include <stdio.h>

#include "protocol/base/error.h"

/* Returns the stream that DPDK now logs to, or NULL when out of memory. */
FILE *dpdk_log_capture(void);

/* Forgets what DPDK has said so far. */
void dpdk_log_clear(void);

/* Adds the first errors that DPDK has logged since, if any, to `error`. Returns false. */
bool dpdk_log_explain(struct throng_error *error);
