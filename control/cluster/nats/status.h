/* How the connection to NATS is doing. */
#pragma once

#include "control/cluster/nats/access.h"

/* X(name, meaning) */
#define NATS_COUNTERS(X)                                                                    \
    X(nats_messages_out, "messages written to NATS")                                        \
    X(nats_bytes_out, "their bytes, without NATS's own headers")                            \
    X(nats_messages_in, "messages that came from NATS")                                     \
    X(nats_bytes_in, "their bytes, without NATS's own headers")                             \
    X(nats_dropped_out, "messages not written, since NATS was down or too far behind")      \
    X(nats_dropped_in, "messages that came, and were dropped since control was far behind") \
    X(nats_connects, "connections made to NATS")

struct nats_status {
    size_t max_payload;          /* 0 while there is no connection */
    char url[NATS_URL_BYTES];    /* of the last that was made */
    struct throng_error trouble; /* why there is none, or what the server has refused on it */
#define X(name, meaning) uint64_t name;
    NATS_COUNTERS(X)
#undef X
};
