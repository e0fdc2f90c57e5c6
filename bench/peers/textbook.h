/*
 * `throng-bench textbook`: arena by the loop that engines start from. Each connection looks at
 * every actor, sorts those in range, and encodes them for itself. Then it seals, and opens one ack.
 */
#pragma once

#include "bench/report.h"

/* It gives a report also when it fails, which it does if a packet that it opens again is wrong. */
bool textbook_run(const struct options *options, json_t **report, struct throng_error *error);
