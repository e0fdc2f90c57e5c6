#include "sdk/server/catalogue.h"

#include <stdlib.h>

#include "protocol/base/error.h"
#include "protocol/bounds.h"

static bool make_room(struct catalogue *catalogue, const struct throng_class *cls,
                      struct throng_error *error)
{
    if (catalogue->count == MAX_CLASSES)
        return FAIL(error, THRONG_LIMIT, "class %s: a world has at most %d classes", cls->spec.path,
                    MAX_CLASSES);
    struct catalogue_entry *entries =
        array_grow(catalogue->entries, &catalogue->capacity, catalogue->count + 1, sizeof *entries);
    if (entries)
        catalogue->entries = entries;
    if (!entries || !map_put(&catalogue->by_address, (uintptr_t)cls, catalogue->count))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    return true;
}

struct catalogue_entry *catalogue_add(struct catalogue *catalogue, struct throng_class *cls,
                                      struct throng_error *error)
{
    if (!make_room(catalogue, cls, error)) {
        class_destroy(cls);
        return NULL;
    }
    struct catalogue_entry *entry = &catalogue->entries[catalogue->count++];
    entry->cls = cls;
    return entry;
}

struct catalogue_entry *catalogue_find(const struct catalogue *catalogue, const char *path)
{
    for (uint32_t i = 0; i < catalogue->count; i++)
        if (strcmp(catalogue->entries[i].cls->spec.path, path) == 0)
            return &catalogue->entries[i];
    return NULL;
}

struct catalogue_entry *catalogue_entry_of(const struct catalogue *catalogue,
                                           const struct throng_class *cls)
{
    uint32_t index = map_get(&catalogue->by_address, (uintptr_t)cls);
    return index == MAP_NONE ? NULL : &catalogue->entries[index];
}

void catalogue_free(struct catalogue *catalogue)
{
    for (uint32_t i = 0; i < catalogue->count; i++)
        class_destroy(catalogue->entries[i].cls);
    free(catalogue->entries);
    map_free(&catalogue->by_address);
}
