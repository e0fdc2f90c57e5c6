/* A schema's properties and arguments as specs, which last as long as the document. */
#pragma once

#include "control/daemon/document.h"
#include "protocol/schema/adopt.h"

/* A `struct field` for a member of struct throng_<spec>_spec. */
#define SPEC_MEMBER(spec, member, field_type) \
    .name = #member, .type = &(field_type), .offset = offsetof(struct throng_##spec##_spec, member)

/* Set `document`, and leave the rest zero. */
struct schema_types {
    struct document *document;
    struct named_struct *structs;
    uint32_t struct_count;
    size_t spelt_out_parts; /* by the uses of those so far */
};

/* Reads and checks the file's `structs`, whose names are types from then on. */
bool schema_types_define(struct schema_types *types, struct throng_error *error);

/* Reads a list of properties or of arguments. It checks their parts, and leaves the rest. */
bool schema_types_read(struct schema_types *types, const struct node *list, enum member member,
                       const struct throng_property_spec **specs, uint32_t *count,
                       struct throng_error *error);
