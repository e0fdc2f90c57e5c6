#include "control/world/classes.h"

#include "control/world/parts.h"
#include "protocol/base/error.h"
#include "protocol/schema/definition.h"

enum {
    /* The work of building a class follows its layout's size, and has a fixed part. */
    CLASS_BYTES_PER_FRAME = 4096,
    CLASS_OVERHEAD_BYTES = 128,
};

const struct throng_class *world_class_at(const struct world *world, uint32_t index)
{
    return index < world->sequencer.class_count ? world->sequencer.classes[index].layout : NULL;
}

const struct throng_class *world_find_class(const struct world *world, const char *path)
{
    return world_class_at(world, (uint32_t)sequencer_find_class(&world->sequencer, path));
}

const struct throng_class *world_add_class(struct world *world, struct throng_class *cls,
                                           struct throng_error *error)
{
    if (!class_check_unreserved(cls, error)) {
        class_destroy(cls);
        return NULL;
    }
    const struct throng_class *known = world_find_class(world, cls->spec.path);
    if (!known && world->sequencer.class_count < MAX_CLASSES) {
        sequencer_add_class(&world->sequencer, cls);
        for (struct source *source = world_listeners(world); source; source = source->next)
            if (source->events.class_added)
                source->events.class_added(source->events.context, cls);
        return cls;
    }
    if (!known)
        error_set(error, THRONG_LIMIT, "class %s: a world has at most %d classes", cls->spec.path,
                  MAX_CLASSES);
    else if (!definition_agrees(known, cls, error))
        known = NULL;
    class_destroy(cls);
    return known;
}

bool world_pace_classes(struct world *world)
{
    struct sequencer *sequencer = &world->sequencer;
    size_t bytes = 0;
    for (uint32_t i = sequencer->classes_announced; i < sequencer->class_count; i++) {
        bytes += CLASS_OVERHEAD_BYTES + sequencer->classes[i].layout->layout.size;
        if (bytes >= CLASS_BYTES_PER_FRAME) {
            sequencer->next_due_us = 0;
            return false;
        }
    }
    return true;
}

bool world_declare(struct world *world, struct source *source, uint32_t number,
                   const struct throng_class *cls, struct throng_error *error)
{
    if (number != source->classes.count)
        return FAIL(error, THRONG_INVALID, "class %s is declared as number %u, but %u is next",
                    cls->spec.path, number, source->classes.count);
    if (number == MAX_CLASSES)
        return FAIL(error, THRONG_LIMIT, "a source declares at most %d classes", MAX_CLASSES);
    int index = sequencer_find_class(&world->sequencer, cls->spec.path);
    assert(index >= 0);
    indices_push(&source->classes, (uint32_t)index);
    return true;
}

/* Assets -------------------------------------------------------------------------------------- */

bool world_add_asset(struct world *world, const char *path, size_t size, struct throng_error *error)
{
    struct assets *assets = &world->sequencer.assets;
    uint32_t count = assets->count;
    if (!assets_add(assets, path, size, MAX_ASSETS, error))
        return false;
    for (struct source *source = world_listeners(world); source; source = source->next)
        if (assets->count > count && source->events.asset_added)
            source->events.asset_added(source->events.context, path, size);
    return true;
}

const char *world_asset_at(const struct world *world, uint32_t index)
{
    const struct assets *assets = &world->sequencer.assets;
    return index < assets->count ? assets->paths[index] : NULL;
}

const char *world_asset_path(const struct world *world, uint64_t guid)
{
    return assets_path(&world->sequencer.assets, guid);
}
