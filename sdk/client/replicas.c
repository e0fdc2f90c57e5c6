#include "sdk/client/replicas.h"

#include <stdlib.h>

#include "protocol/bounds.h"
#include "protocol/schema/value.h"

static_assert(MAX_CHANNELS - 1 <= UINT16_MAX && CONDITION_COUNT <= 16,
              "a replica's fields suffice");

/* One replica --------------------------------------------------------------------------------- */

static size_t references_offset(const struct throng_class *cls)
{
    return round_up(sizeof(struct throng_replica) + cls->state_size, _Alignof(struct reference));
}

static struct reference *references_of(const struct throng_replica *replica)
{
    return (struct reference *)((char *)replica + references_offset(replica->cls));
}

struct throng_replica *replica_create(const struct throng_class *cls, uint64_t guid, uint16_t slot)
{
    size_t reference_count = 0;
    for (uint32_t i = 0; i < cls->property_count; i++)
        reference_count += cls->properties[i].reference;
    struct throng_replica *replica =
        malloc(references_offset(cls) + reference_count * sizeof(struct reference));
    if (!replica)
        return NULL;
    *replica = (struct throng_replica){.cls = cls, .guid = guid, .slot = slot};
    put_bytes(replica->state, cls->defaults, cls->state_size);
    for (uint16_t i = 0; replica->reference_count < reference_count; i++)
        if (cls->properties[i].reference)
            references_of(replica)[replica->reference_count++] =
                (struct reference){.holder = replica, .property = i};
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
    replica->sections = (uint16_t)sections;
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

enum throng_proxy throng_replica_proxy(const struct throng_replica *replica)
{
    return replica->proxy;
}

static struct throng_value load(const struct throng_class *cls, const uint8_t *state,
                                unsigned sections, int property)
{
    if (property < 0 || (uint32_t)property >= cls->property_count ||
        !sections_have(sections, &cls->properties[property]))
        return throng_value_of_kind(THRONG_KIND_NONE);
    const struct property *shape = &cls->properties[property];
    return value_load(shape, state + shape->offset);
}

struct throng_value throng_replica_get(const struct throng_replica *replica, int property)
{
    return load(replica->cls, replica->state, replica->sections, property);
}

struct throng_value throng_replica_get_old(const struct throng_replica *replica, int property)
{
    const struct past *past = replica->past;
    return past ? load(replica->cls, past->state, past->sections, property)
                : throng_replica_get(replica, property);
}

struct throng_replica *throng_replica_follow(const struct throng_replica *replica, int property)
{
    const struct reference *references = references_of(replica);
    for (size_t i = 0; i < replica->reference_count; i++)
        if (references[i].property == property)
            return references[i].target;
    return NULL;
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
    uint32_t reference_count = replicas->reference_count + replica->reference_count;
    if (!references_reserve(&replicas->references, reference_count) ||
        !map_put(&replicas->slot_by_guid, replica->guid, replica->slot))
        return false;
    replicas->reference_count = reference_count;
    replicas->slots[replica->slot].replica = replica;
    return true;
}

void replicas_remove(struct replicas *replicas, const struct throng_replica *replica)
{
    map_remove(&replicas->slot_by_guid, replica->guid);
    replicas->reference_count -= replica->reference_count;
    replicas->slots[replica->slot].replica = NULL;
}

struct throng_replica *replicas_find(const struct replicas *replicas, uint64_t guid)
{
    uint32_t slot = map_get(&replicas->slot_by_guid, guid);
    return slot == MAP_NONE ? NULL : replicas->slots[slot].replica;
}

void replicas_bind(struct replicas *replicas, struct throng_replica *replica)
{
    for (size_t i = 0; i < replica->reference_count; i++) {
        struct reference *reference = &references_of(replica)[i];
        const struct property *property = &replica->cls->properties[reference->property];
        uint64_t guid = load_uint(replica->state + property->offset, property->size);
        if (replicas->slots[replica->slot].replica != replica) {
            references_file(&replicas->references, reference, 0);
            reference->target = replicas_find(replicas, guid);
        } else if (guid != reference->guid) {
            references_file(&replicas->references, reference, guid);
            references_aim(&replicas->references, reference, replicas_find(replicas, guid));
        }
    }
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
    references_free(&replicas->references);
}
