/*
 * The bus on NATS.
 *
 * Any call of libnats may wait for the server, so a thread of its own makes them all: it dials the
 * servers in turn for ever, and writes what was published. The control thread calls what is here,
 * and shares with that thread and libnats's only a lock that is held for a copy.
 */
#pragma once

#include "control/cluster/bus.h"
#include "control/cluster/nats/status.h"
#include "protocol/base/bytes.h"

enum {
    FERRY_SUBJECTS = 4,
    /* A message that finds so much waiting is dropped and counted. */
    FERRY_OUT_BYTES = 32 << 20,
    FERRY_IN_BYTES = 64 << 20,
};

struct ferry;

/* The access's text must outlast it, and have been checked. It has no thread yet. */
struct ferry *ferry_create(const struct nats_access *access, const char *name,
                           struct throng_error *error);

struct bus ferry_bus(struct ferry *ferry);

/* Before the start. The subject is copied. */
void ferry_subscribe(struct ferry *ferry, const char *subject);

/* All the threads get the caller's CPUs, and take no signals. It does not wait for a server. */
bool ferry_start(struct ferry *ferry, struct throng_error *error);

/* It is readable once a message waits, and until ferry_receive() has returned false. */
int ferry_descriptor(const struct ferry *ferry);

/* The next, in the order that they came. It is valid until the next call. */
bool ferry_receive(struct ferry *ferry, struct reader *message);

/* Call it every few milliseconds. It ends a dial or a write that hangs. */
void ferry_tend(struct ferry *ferry, uint64_t now_us, struct nats_status *status);

/* It gives what was published 0.2 s to reach the server, and a dial 3 s to end. */
void ferry_destroy(struct ferry *ferry);
