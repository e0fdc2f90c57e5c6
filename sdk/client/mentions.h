/*
 * The actors that one replica names within structs, arrays and bulk properties. A *mention* is one
 * reference for each property and NetGUID, however often that property names it.
 */
#pragma once

#include "protocol/base/map.h"
#include "sdk/client/references.h"

struct mention {
    struct reference reference;
    uint64_t guid;
    uint32_t uses;
};

/* All zero is empty. */
struct mentions {
    struct mention **all;
    uint32_t count, capacity;
    uint32_t filed; /* those before this are in the references' chains */
    struct map by_key;
};

/* Or NULL. */
struct mention *mentions_find(const struct mentions *mentions, uint16_t property, uint64_t guid);

/* Counts one more use. A new mention is not filed yet. False when out of memory. */
bool mentions_add(struct mentions *mentions, struct references *references,
                  struct throng_replica *holder, uint16_t property, uint64_t guid);

/* Takes back a use that was counted. The mention goes with its last. */
void mentions_drop(struct mentions *mentions, struct references *references, uint16_t property,
                   uint64_t guid);

/* Leaves it empty. It takes none out of the chains. */
void mentions_free(struct mentions *mentions);
