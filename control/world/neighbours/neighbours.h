/*
 * Watching: an *onlooker* is a source that names regions, and is told of others' actors in them.
 *
 * Nothing is queued for an onlooker. The world keeps a *sketch* of each neighbour as that onlooker
 * was last told of it, and a list of those that may differ. Whenever the onlooker has room it is
 * sent the differences, so one that is slow skips states. While nobody watches, none of this
 * exists.
 */
#pragma once

#include "control/world/world.h"

/* Both get the context of the source's events as it is then, and must not call the world. */
struct neighbour_hooks {
    bool (*has_room)(void *context);
    void (*told)(void *context, const uint8_t *fields, size_t size); /* of a NEIGHBOURS */
};

/* Takes the fields of a WATCH. `hooks` must last. */
bool world_watch_regions(struct world *world, const struct source *source, struct reader regions,
                         const struct neighbour_hooks *hooks, struct throng_error *error);

/*
 * Forgets its regions, if it has any, and what it was told. It is due when its stream ends, and may
 * be called from the event `displaced`.
 */
void world_unwatch(struct world *world, const struct source *source);

/* The world's side, for when it has a lookout ------------------------------------------------- */

/* Before each frame: notes the actors that were written. */
void lookout_note(struct world *world);

/* Between commits: tells each onlooker that has room. It may end the lookout. */
void lookout_tell(struct world *world);
