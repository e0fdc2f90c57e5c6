/* throngctl watch: a real client, which prints what a game would be told. */
#pragma once

#include "control/admin/command.h"

/* Runs until SIGINT or SIGTERM. Any other end of the connection is a failure. */
bool watch_run(const struct request *request, struct throng_error *error);
