#include "sdk/client/replicas.h"

#include <stdlib.h>

#include "protocol/bounds.h"
#include "protocol/schema/value.h"

static_assert(MAX_CHANNELS - 1 <= UINT16_MAX && CONDITION_COUNT <= 8, "a replica's fields suffice");

/* One replica --------------------------------------------------------------------------------- */

struct throng_replica *replica_create(const struct throng_class *cls, uint64_t guid, uint16_t slot)
{
    struct throng_replica *replica = malloc(sizeof *replica + cls->state_size);
    if (!replica)
        return NULL;
    *replica = (struct throng_replica){.cls = cls, .guid = guid, .slot = slot};
    put_bytes(replica->state, cls->defaults, cls->state_size);
    return replica;
}

void replica_set_sections(struct throng_replica *replica, unsigned sections)
{
    const struct throng_class *cls = replica->cls;
    FOR_EACH_BIT (lost, replica->sections & ~sections) {
        for (size_t i = 0; i < cls->sections[lost].count; i++) {
            const struct property *property = cls->sections[lost].properties[i];
            property_copy(property, replica->state + property->offset,
                          cls->defaults + property->offset);
        }
    }
    replica->sections = (uint8_t)sections;
}

uint64_t throng_replica_guid(const struct throng_replica *replica)
{
    return replica->guid;
}

const struct throng_class *throng_replica_class(const struct throng_replica *replica)
{
    return replica->cls;
}

uint64_t throng_replica_frame(const struct throng_replica *replica)
{
    return replica->frame;
}

struct throng_value throng_replica_get(const struct throng_replica *replica, int property)
{
    const struct throng_class *cls = replica->cls;
    if (property < 0 || (uint32_t)property >= cls->property_count ||
        !sections_have(replica->sections, &cls->properties[property]))
        return throng_value_of_kind(THRONG_KIND_NONE);
    const struct property *shape = &cls->properties[property];
    return value_load(shape, replica->state + shape->offset);
}

void throng_replica_set_user(struct throng_replica *replica, void *user)
{
    replica->user = user;
}

void *throng_replica_user(const struct throng_replica *replica)
{
    return replica->user;
}

/* The table ----------------------------------------------------------------------------------- */

bool replicas_reach(struct replicas *replicas, uint32_t slot)
{
    struct slot *slots =
        array_grow(replicas->slots, &replicas->slot_count, slot + 1, sizeof *slots);
    if (slots)
        replicas->slots = slots;
    return slots;
}

bool replicas_insert(struct replicas *replicas, struct throng_replica *replica)
{
    assert(!replicas->slots[replica->slot].replica);
    if (!map_put(&replicas->slot_by_guid, replica->guid, replica->slot))
        return false;
    replicas->slots[replica->slot].replica = replica;
    return true;
}

void replicas_remove(struct replicas *replicas, const struct throng_replica *replica)
{
    map_remove(&replicas->slot_by_guid, replica->guid);
    replicas->slots[replica->slot].replica = NULL;
}

struct throng_replica *replicas_find(const struct replicas *replicas, uint64_t guid)
{
    uint32_t slot = map_get(&replicas->slot_by_guid, guid);
    return slot == MAP_NONE ? NULL : replicas->slots[slot].replica;
}

struct throng_replica *replicas_from(const struct replicas *replicas, uint32_t slot)
{
    for (; slot < replicas->slot_count; slot++)
        if (replicas->slots[slot].replica)
            return replicas->slots[slot].replica;
    return NULL;
}

void replicas_free(struct replicas *replicas)
{
    for (uint32_t slot = 0; slot < replicas->slot_count; slot++)
        free(replicas->slots[slot].replica);
    free(replicas->slots);
    map_free(&replicas->slot_by_guid);
}
