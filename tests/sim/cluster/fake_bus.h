/* A bus in memory that fails as NATS may, by a seed. A test may set any fault at any time. */
#pragma once

#include "control/cluster/cluster.h"
#include "protocol/base/queue.h"

enum {
    BUS_PORTS = 8
};

struct bus_port {
    struct fake_bus *bus;
    struct cluster *cluster; /* the subscriber, or NULL */
    bool is_down;            /* this appliance has no connection, and knows it */
    bool is_deaf, is_mute;   /* all to it, or from it, is lost, and it does not know */
    uint32_t lose_next;      /* so many messages to it are lost */

    struct byte_queue pending;
    uint64_t cuts;                   /* for falling behind */
    uint64_t bytes_in, messages_out; /* to it, lost or not; and from it */
};

struct fake_bus {
    double loss; /* for each subscriber */
    uint32_t delay_ms;
    size_t most_bytes;         /* of a message; a longer one fails the test */
    size_t most_pending_bytes; /* a subscriber with more loses all of it */
    bool is_down;              /* what is on its way is lost */
    /* Unless NULL, it sees each message that is published. */
    void (*tap)(struct bus_port *from, const char *subject, const uint8_t *data, size_t size);

    uint64_t dice, now_us;
    struct bus_port ports[BUS_PORTS];
};

/* With no loss, 1 ms of delay and the limits of a NATS server's defaults. */
void fake_bus_init(struct fake_bus *bus, uint64_t seed);
void fake_bus_destroy(struct fake_bus *bus);

/* As if somebody had published it. */
void fake_bus_carry(struct fake_bus *bus, const char *subject, const uint8_t *data, size_t size);

struct bus bus_of(struct bus_port *port);

/* Subscribes `cluster`, or nobody, and forgets what was pending. */
void bus_port_plug(struct bus_port *port, struct cluster *cluster);

/* Hands the subscriber what is due, and polls it. */
void bus_port_serve(struct bus_port *port, struct instant now);
