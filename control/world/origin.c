/* world_owe_frame() and world_leap() are in world.c, with all else that makes a frame. */
#include "control/world/origin.h"

#include "control/world/parts.h"

uint64_t world_id_of(const struct world *world)
{
    return world->sequencer.world_id;
}

void world_put_simulations(const struct world *world, struct buffer *names)
{
    for (const struct source *source = world->watcher.next; source; source = source->next)
        if (source->name[0] && !(source->owes_whole && !source->binding_capacity))
            must(buffer_append(names, source->name, strlen(source->name) + 1));
}

bool world_has_restored(const struct world *world, const char *name)
{
    for (const struct source *source = world->watcher.next; source; source = source->next)
        if (strcmp(source->name, name) == 0)
            return source->instance && !source->owes_whole; /* one that is expected has none */
    return false;
}
