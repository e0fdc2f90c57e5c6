/* A client's replicas, by slot and by NetGUID. */
#pragma once

#include <throng/client.h>

#include "protocol/base/map.h"
#include "protocol/schema/class.h"
#include "sdk/client/references.h"

/* A replica's values as they were before a payload. */
struct past {
    const uint8_t *state;
    unsigned sections;
};

struct throng_replica {
    const struct throng_class *cls;
    uint64_t guid;
    uint64_t frame;
    void *user;
    const struct past *past; /* during its `updated` callback */
    uint16_t slot;
    uint16_t sections; /* those that it is sent; the others hold their defaults */
    uint16_t reference_count;
    uint8_t proxy;
    bool in_journal; /* the payload at hand has spawned or updated it */
    uint8_t state[]; /* and then its references, by rising property */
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
    struct references references;
    uint32_t reference_count; /* of the replicas in the slots */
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

/*
 * Brings a replica's references up to its values, once a payload has turned out good. One that has
 * left its slot can still be followed from, but hears of no change and may then be freed.
 */
void replicas_bind(struct replicas *replicas, struct throng_replica *replica);

/* The first in `slot` or after it, or NULL. */
struct throng_replica *replicas_from(const struct replicas *replicas, uint32_t slot);

void replicas_free(struct replicas *replicas);
