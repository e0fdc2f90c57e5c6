/* Checks the specs of a class's properties or arguments, copies them, and works out their shapes.
 */
#pragma once

#include "protocol/base/arena.h"
#include "protocol/schema/property.h"

/* One for a whole class. */
struct adopter {
    struct allocation **arena;
    size_t least_layout_bytes; /* so far. It bounds the work on specs that share their parts */
};

enum member {
    MEMBER_PROPERTY,
    MEMBER_ARGUMENT,
    MEMBER_FIELD,
    MEMBER_ELEMENT,
    MEMBER_KEY,
    MEMBER_STRUCT, /* one that a schema names, by itself */
};

/* Points `*specs` at the arena's deep copy, and returns the shapes, less `offset` and `gauge`. */
struct property *adopt_members(struct adopter *adopter, enum member member,
                               const struct throng_property_spec **specs, uint32_t count,
                               struct throng_error *error);
