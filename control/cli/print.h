/* Results and events on standard output: as they are with --json, and else for people. */
#pragma once

#include "control/admin/command.h"

void print_result(const struct request *request, json_t *result);

/* Fails if what was printed could not be written. */
bool print_flush(struct throng_error *error);
