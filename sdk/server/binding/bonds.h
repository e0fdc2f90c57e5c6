/* The actors that are bound to a game's structs, each with a copy of its members as last read. */
#pragma once

#include <throng/server.h>

#include "sdk/server/state/roster.h"

struct bond {
    throng_actor actor;
    const struct throng_binding *binding;
    const uint8_t *object;
    bool copied; /* until then, every member counts as changed */
    uint8_t copy[];
};

/* All zero is none. */
struct bonds {
    struct bond **items; /* some may be of actors that are gone, until the next poll */
    uint32_t count, capacity;
    struct map by_actor;
    struct throng_binding *bindings;
};

/*
 * Writes the members that have changed, and fails only for lack of memory. The next poll tries
 * again those that it could not write. `refusal` comes as THRONG_OK, and tells of the first.
 */
bool bonds_poll(struct throng_server *server, struct throng_error *refusal);

/* For one living actor, which may be NULL, and all that end with it. A bad member fails it. */
bool bonds_poll_family(struct throng_server *server, struct roster_actor *root);

/* The last takes its place. */
void bonds_drop(struct bonds *bonds, uint32_t index);

void bonds_free(struct bonds *bonds);
