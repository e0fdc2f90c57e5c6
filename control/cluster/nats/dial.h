/* Making one connection with libnats. All but dial_cut() may block, and start libnats's threads. */
#pragma once

#include <nats/nats.h>

#include "control/cluster/nats/access.h"

enum {
    DIAL_PATIENCE_MS = 2000, /* with a connection's handshake, and later with each write */
};

/* Called on libnats's threads. `closed` comes last, once for each connection that was made. */
struct dial_hooks {
    natsConnectionHandler closed;
    natsErrHandler troubled;
    void *context;
};

/*
 * It reads the files afresh. The connection closes for good at its first failure, or after three
 * seconds without an answer, and `name` is what the server calls it.
 */
natsConnection *dial(const struct nats_access *access, const struct nats_server *server,
                     const char *name, const struct dial_hooks *hooks, struct throng_error *error);

/* Whether OpenSSL takes the certificates and the key. It leaves no thread behind. */
bool dial_check_tls(const struct nats_access *access, struct throng_error *error);

/* From another thread: makes whatever libnats does with a connection to this port fail. */
void dial_cut(uint16_t port);

/* Says in a person's words what libnats says of a failure. */
void dial_explain(natsStatus status, const char *text, struct throng_error *error);
