/*
 * The bus: what appliances talk over. It is NATS in the daemon, and a seeded queue in tests.
 *
 * A message arrives whole and at most once. Any may be lost, and nobody is told. Those from
 * one appliance to one subject keep their order.
 */
#pragma once

#include "protocol/base/common.h"

struct bus {
    /* It copies the message and never blocks. */
    void (*publish)(void *context, const char *subject, const uint8_t *data, size_t size);
    /* The longest message that it takes, which may change; 0 while it is down. */
    size_t (*most_bytes)(void *context);
    void *context;
};
