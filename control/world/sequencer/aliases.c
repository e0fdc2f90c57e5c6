/* The handles of actors that a source has handed over. See tenure.h. */
#include "control/world/sequencer/sequencer.h"

static uint64_t handle_of(const struct source *source, const struct alias *alias)
{
    return source->bindings[alias - source->aliases].handle;
}

void alias_make(struct source *source, struct binding *binding, struct alias alias)
{
    uint32_t index = handle_index(binding->handle);
    alias_drop(source, alias.guid);
    MUST_GROW(source->aliases, source->alias_capacity, index + 1);
    must(map_put(&source->aliases_by_guid, alias.guid, index));
    source->aliases[index] = alias;
    binding->actor = NO_ACTOR;
    binding->cls = ALIAS_CLASS;
}

struct alias *alias_find(const struct source *source, uint64_t guid)
{
    const struct map *by_guid = &source->aliases_by_guid;
    uint32_t index = by_guid->count ? map_get(by_guid, guid) : MAP_NONE;
    return index == MAP_NONE ? NULL : &source->aliases[index];
}

uint64_t alias_drop(struct source *source, uint64_t guid)
{
    const struct alias *alias = alias_find(source, guid);
    if (!alias)
        return 0;
    uint64_t handle = handle_of(source, alias);
    source->bindings[handle_index(handle)].handle = 0;
    map_remove(&source->aliases_by_guid, guid);
    return handle;
}

void aliases_drop_all(struct source *source)
{
    for (uint32_t i = 0; source->aliases_by_guid.count && i < source->binding_capacity; i++)
        if (source->bindings[i].cls == ALIAS_CLASS)
            source->bindings[i].handle = 0;
    map_free(&source->aliases_by_guid);
}

void aliases_release(const struct sequencer *sequencer, uint64_t guid)
{
    for (struct source *source = *sequencer->sources; source; source = source->next) {
        struct alias *alias = alias_find(source, guid);
        if (!alias || alias->is_released)
            continue;
        alias->is_released = true;
        source_tell(source, FEED_RELEASED, &(uint64_t){handle_of(source, alias)}, sizeof(uint64_t));
    }
}

void aliases_bury(const struct sequencer *sequencer, uint64_t guid)
{
    for (struct source *source = *sequencer->sources; source; source = source->next) {
        uint64_t handle = alias_drop(source, guid);
        if (handle)
            source_tell_destroyed(source, handle);
    }
}
