/* The levels that a server has added. Each is a level actor, at the head of its placed ones. */
#pragma once

#include <throng/server.h>

#include "sdk/server/state/roster.h"

/* All zero is none. */
struct levels {
    struct throng_class *cls; /* of level actors, once there has been one */
    uint64_t *handles;        /* some may be of level actors that are gone */
    uint32_t count, capacity;
    const struct throng_allocator *allocator;
};

/* Whether there are levels of this name, and none has this hash. */
bool levels_contradict(const struct levels *levels, const struct roster *roster, const char *name,
                       uint64_t hash);

/* As roster_adopt(), for a level actor. */
struct roster_actor *levels_adopt(struct throng_server *server, uint64_t handle, uint64_t key,
                                  uint64_t hash);

void levels_free(struct levels *levels);
