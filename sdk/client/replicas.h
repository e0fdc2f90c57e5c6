/* A client's replicas, by slot and by NetGUID. */
#pragma once

#include <throng/client.h>

#include "protocol/base/map.h"
#include "protocol/schema/class.h"

struct throng_replica {
    const struct throng_class *cls;
    uint64_t guid;
    uint64_t frame;
    void *user;
    uint16_t slot;
    uint8_t sections; /* those that it is sent; the others hold their defaults */
    uint8_t state[];
};

struct slot {
    struct throng_replica *replica; /* or NULL */
    uint64_t named_in;              /* the last payload that had a message for it */
};

/* All zero is empty. It owns the replicas that are in its slots. */
struct replicas {
    struct slot *slots;
    uint32_t slot_count;
    struct map slot_by_guid;
};

static inline bool sections_have(unsigned sections, const struct property *property)
{
    return sections >> property->section & 1;
}

/* A replica in no slot yet, with its class's defaults. It is freed with free(). */
struct throng_replica *replica_create(const struct throng_class *cls, uint64_t guid, uint16_t slot);

/* Puts the sections that it loses back to their defaults. */
void replica_set_sections(struct throng_replica *replica, unsigned sections);

/* Makes the table reach `slot`, which is below MAX_CHANNELS. False when out of memory. */
bool replicas_reach(struct replicas *replicas, uint32_t slot);

/* Its slot must exist and be empty. It fails for lack of memory, but never to undo a removal. */
bool replicas_insert(struct replicas *replicas, struct throng_replica *replica);
void replicas_remove(struct replicas *replicas, const struct throng_replica *replica);

struct throng_replica *replicas_find(const struct replicas *replicas, uint64_t guid);

/* The first in `slot` or after it, or NULL. */
struct throng_replica *replicas_from(const struct replicas *replicas, uint32_t slot);

void replicas_free(struct replicas *replicas);
