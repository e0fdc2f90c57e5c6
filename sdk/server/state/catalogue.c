#include "sdk/server/state/catalogue.h"

#include "protocol/base/error.h"
#include "protocol/bounds.h"
#include "protocol/schema/value.h"
#include "sdk/server/state/initial.h"

static bool fill_entry(struct catalogue_entry *entry)
{
    const struct throng_class *cls = entry->cls;
    entry->plain = allocate_zeroed(cls->allocator, cls->property_count * sizeof *entry->plain);
    entry->bulk_defaults =
        allocate_zeroed(cls->allocator, cls->bulk_count * sizeof *entry->bulk_defaults);
    if (!entry->plain || !entry->bulk_defaults)
        return false;
    for (uint32_t i = 0; i < cls->property_count; i++) {
        const struct property *property = &cls->properties[i];
        entry->plain[i] = !property->bulk && !property->has_actors && !property->has_assets &&
                          !property_is_initial(property) && !cls->spec.temporary;
        if (!property->bulk || property->key)
            continue;
        uint8_t *stored = entry->bulk_defaults[property->offset] =
            allocate(cls->allocator, property->size);
        if (!stored)
            return false;
        value_store_default(property, stored);
    }
    return true;
}

static void free_entry(struct catalogue_entry *entry)
{
    for (uint32_t i = 0; entry->bulk_defaults && i < entry->cls->bulk_count; i++)
        deallocate(entry->cls->allocator, entry->bulk_defaults[i]);
    deallocate(entry->cls->allocator, entry->bulk_defaults);
    deallocate(entry->cls->allocator, entry->plain);
    class_destroy(entry->cls);
}

static bool make_room(struct catalogue *catalogue, const struct throng_class *cls,
                      struct throng_error *error)
{
    if (catalogue->count == MAX_CLASSES)
        return FAIL(error, THRONG_LIMIT, "class %s: a world has at most %d classes", cls->spec.path,
                    MAX_CLASSES);
    struct catalogue_entry *entries =
        array_grow(catalogue->by_address.allocator, catalogue->entries, &catalogue->capacity,
                   catalogue->count + 1, sizeof *entries);
    if (entries)
        catalogue->entries = entries;
    if (!entries || !map_put(&catalogue->by_address, (uintptr_t)cls, catalogue->count))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    return true;
}

struct catalogue_entry *catalogue_add(struct catalogue *catalogue, struct throng_class *cls,
                                      struct throng_error *error)
{
    struct catalogue_entry entry = {.cls = cls};
    bool filled = fill_entry(&entry) || FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (!filled || !make_room(catalogue, cls, error)) {
        free_entry(&entry);
        return NULL;
    }
    catalogue->entries[catalogue->count] = entry;
    return &catalogue->entries[catalogue->count++];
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
        free_entry(&catalogue->entries[i]);
    deallocate(catalogue->by_address.allocator, catalogue->entries);
    map_free(&catalogue->by_address);
}
