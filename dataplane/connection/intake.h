/* A client's calls and inputs, on their way to control: in order, once, and within their rates. */
#pragma once

#include "dataplane/connection/connection.h"

/* A message that is neither an ack nor a goodbye. */
struct offering {
    struct tag tag;
    uint64_t guid, level_entries;
    uint8_t rpc;
    const uint8_t *bytes;
    size_t size;
};

/* Fails the reader if it is not one that a client may send. */
struct offering intake_read(struct reader *in, struct tag tag);

void intake_take(struct connections *table, struct connection *connection,
                 const struct offering *offering, uint64_t now_us);
