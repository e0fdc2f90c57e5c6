/* Carries the bytes of one session over its socket, until the feed ends. Then it frees itself. */
#pragma once

#include <sys/queue.h>

#include "control/feed/listener.h"
#include "protocol/tunnel/conduit.h"

struct carrier;

extern const struct socket_calls feed_socket_calls;

/* Those of one listener. */
struct carriers {
    struct listener_config config; /* with its defaults filled in */
    LIST_HEAD(, carrier) open;
    uint32_t open_count;
    uint64_t opened_count;
};

/*
 * Takes `socket`, and refuses the feed if it is one too many. False when out of memory. The last
 * two are of a TCP peer that has proved the key, or else NULL.
 */
bool carriers_add(struct carriers *carriers, int socket, const struct address *peer,
                  struct noise_ciphers *ciphers);

/* Without reports. */
void carriers_close(struct carriers *carriers);
