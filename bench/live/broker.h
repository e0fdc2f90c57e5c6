/* The nats-server of a run's cluster: a child on loopback, and what it has counted. */
#pragma once

#include "bench/live/child.h"
#include "protocol/base/address.h"

struct broker {
    struct child server;
    struct broker_port {
        struct address address;
        int holder; /* a socket that keeps the port from others while the server is down */
    } clients, monitor;
    int config, log; /* files in memory */
    bool is_open;
};

/* Since the server's last start. Bytes are those of payloads. */
struct broker_counts {
    uint64_t bytes_in, bytes_out, slow_consumers;
};

/*
 * Returns once it answers. If `is_strict`, it takes only small messages and soon cuts a subscriber
 * that does not read. `broker` is all zero. Call broker_stop() whatever happens.
 */
bool broker_start(struct broker *broker, bool is_strict, struct throng_error *error);

/* Starts it again, after its end, on the same ports. Returns once it answers. */
bool broker_restart(struct broker *broker, struct throng_error *error);

/* False if it has ended unasked. */
bool broker_is_well(struct broker *broker, struct throng_error *error);

bool broker_read(const struct broker *broker, struct broker_counts *counts,
                 struct throng_error *error);

void broker_stop(struct broker *broker);
