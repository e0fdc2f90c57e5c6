/* What the tests of both kinds of port share. */
#pragma once

#include "dataplane/port/port.h"
#include "tests/criterion.h"

#define ASSERT_MENTIONS(error, text) \
    cr_assert(strstr((error).message, text), "'%s' lacks '%s'", (error).message, text)

static inline uint64_t counted(const struct port *port, enum counter counter)
{
    return counter_read(&port->counters, counter);
}

static inline uint64_t counted_drops(const struct port *port)
{
    uint64_t drops = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (strncmp(counter_name(counter), "drop_", 5) == 0)
            drops += counted(port, counter);
    }
    return drops;
}

/* False when the port has no room. */
static inline bool try_send(struct port *port, const struct peer *to, const void *data, size_t size)
{
    uint8_t *room = port->ops->reserve(port);
    if (room) {
        memset(room, 0xaa, MAX_DATAGRAM_BYTES + PORT_SLACK_BYTES);
        memcpy(room, data, size);
        port->ops->send(port, to, size);
    }
    return room != NULL;
}

/* Waits for the next burst that has a datagram. The suite's timeout bounds it. */
static inline size_t await_datagrams(struct port *port, struct datagram datagrams[PORT_BURST])
{
    size_t count;
    while (!(count = port->ops->receive(port, datagrams)))
        port->ops->wait(port, US_PER_MS);
    return count;
}
