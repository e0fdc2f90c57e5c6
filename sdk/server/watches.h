/* The actors that are bound to a game's structs, each with a copy of its members as last read. */
#pragma once

#include <throng/server.h>

#include "protocol/base/map.h"

/* All zero is none. */
struct watches {
    struct watch **items; /* some may be of actors that are gone, until the next poll */
    uint32_t count, capacity;
    struct map by_actor;
    struct throng_binding *bindings;
};

/* Writes the members that have changed. After a failure, the next poll tries that one again. */
bool watches_poll(struct throng_server *server);

/* The same for one living actor, if it is bound. */
bool watches_poll_actor(struct throng_server *server, throng_actor actor);

void watches_free(struct watches *watches);
