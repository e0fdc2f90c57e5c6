/* What throngctl watch prints: a line for each of a client's callbacks. */
#pragma once

#include <throng/client.h>

#include "control/admin/command.h"
#include "protocol/schema/level.h"

/* The `user` of the callbacks. */
struct watch {
    const struct request *request;
    struct throng_client *client;
    struct throng_level **levels; /* those that the client has loaded */
    size_t level_count;
    bool was_connected;
};

/* A failure to write sticks to standard output, where print_flush() finds it. */
extern const struct throng_client_callbacks event_printers;

/* The loaded level of this name, or NULL. */
const struct throng_level *watch_find_level(const struct watch *watch, const char *name);
