/* The connected clients, as the appliance has told of them. */
#pragma once

#include "protocol/base/map.h"

struct known_member {
    uint64_t client_id, connection_id;
    bool refused;
};

/* All zero is none. */
struct members {
    struct known_member *items;
    uint32_t count, capacity;
    struct map by_client;
};

/* The connection takes the place of any other of that client. False when out of memory. */
bool members_join(struct members *members, uint64_t client_id, uint64_t connection_id);
void members_leave(struct members *members, uint64_t client_id, uint64_t connection_id);

/* Or NULL. It lasts until the next join or leave. */
struct known_member *members_find(const struct members *members, uint64_t client_id);

void members_free(struct members *members);
