/* The classes that a server knows: its own, and those that the appliance has told it of. */
#pragma once

#include "protocol/base/map.h"
#include "protocol/schema/class.h"

struct catalogue_entry {
    struct throng_class *cls;
    bool *plain;             /* by property: writing it is just to store it in the core */
    uint8_t **bulk_defaults; /* by a bulk property's offset; NULL for a collection */
    bool declared;
    uint16_t number; /* on the feed, once declared */
};

/* All zero is an empty catalogue. Its entries move when it grows, and its classes do not. */
struct catalogue {
    struct catalogue_entry *entries;
    uint32_t count, capacity, declared_count;
    struct map by_address;
};

/* Takes `cls`, whose path must be new, also when it fails. */
struct catalogue_entry *catalogue_add(struct catalogue *catalogue, struct throng_class *cls,
                                      struct throng_error *error);

struct catalogue_entry *catalogue_find(const struct catalogue *catalogue, const char *path);

/* NULL for any pointer but one of its classes. It does not look behind the pointer. */
struct catalogue_entry *catalogue_entry_of(const struct catalogue *catalogue,
                                           const struct throng_class *cls);

void catalogue_free(struct catalogue *catalogue);
