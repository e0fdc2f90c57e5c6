/*
 * PackageMap: which classes a client knows.
 *
 * A class travels as its NetGUID with its path and layout, ahead of the open that needs it and in
 * the same packet, until one such packet is acked. From then on the NetGUID is enough. A class too
 * large to share a packet with the open is sent beforehand, in parts, and the open waits.
 */
#pragma once

#include "dataplane/snapshot.h"
#include "protocol/payload.h"

struct tick;

/* All zero knows nothing. */
struct package_map {
    uint64_t known[MAX_CLASSES / 64];
    /* The one large class on its way, while `parts_missing` is not 0. */
    const struct actor_class *large;
    uint64_t parts_missing, parts_in_flight;
};

static inline bool package_map_knows(const struct package_map *map, const struct actor_class *cls)
{
    return map->known[cls->index / 64] >> cls->index % 64 & 1;
}

/* The most that introducing this class can add to an open. */
static inline size_t package_map_most_bytes(const struct package_map *map,
                                            const struct actor_class *cls)
{
    if (LIKELY(package_map_knows(map, cls)))
        return 0;
    size_t size = cls->layout->layout.size;
    return size + class_part_count(size) * 3 * MAX_VARINT_BYTES;
}

enum introduction {
    INTRODUCED,         /* the parcel now has room for the open */
    INTRODUCTION_WAITS, /* on acks */
    INTRODUCTION_HAS_NO_ROOM,
};

/* Makes sure that the client will know the class when it reads the next `open_size` bytes. */
enum introduction package_map_introduce(struct tick *tick, const struct actor_class *cls,
                                        size_t open_size);

void package_map_settle(struct package_map *map, uint32_t cls, uint64_t parts, bool acked);
