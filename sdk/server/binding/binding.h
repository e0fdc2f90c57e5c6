/* A checked table of a C struct's members, and how their bytes become values. */
#pragma once

#include <throng/server.h>

#include "protocol/model/numbers.h"
#include "protocol/schema/asset.h"
#include "sdk/server/state/roster.h"

/* How a commit polls a member. */
enum member_form {
    FORM_OTHER,
    FORM_WITH_LENGTH,
    FORM_VEC3,  /* three floats, for a usual vector */
    FORM_ANGLE, /* a float */
    FORM_REALS, /* any other floats or doubles */
};

/* A member, or a part of one. Offsets count from the start of what holds it. */
struct bound_member {
    const struct property *shape;
    enum throng_c_type type;
    size_t offset, size;
    const struct bound_member *parts;  /* a struct's fields in order, or an array's element */
    const struct bound_member *length; /* or NULL */

    /* Not of a part. */
    enum member_form form;
    uint32_t number;    /* of its property */
    size_t copy_offset; /* of it and its length, in a copy */
};

struct throng_binding {
    const struct throng_class *cls;
    const struct bound_member *members;
    size_t member_count;
    size_t copy_size;            /* of all members and their lengths, in a row */
    struct throng_value *values; /* room for the parts of any one member */
    struct throng_binding *next; /* of the server's */
    uint64_t model_digest;       /* if it was made for a generated header: see typed.c */
    struct allocation *allocations;
};

/* A failure's message names the member. */
struct throng_binding *binding_create(const struct throng_class *cls,
                                      const struct throng_member *members, size_t count,
                                      struct throng_error *error);
void binding_destroy(struct throng_binding *binding);

/* For a member of floats or doubles, which are at `at`. */
struct throng_value binding_load_reals(const struct bound_member *member, const uint8_t *at);

/* The value borrows from `object`, and lasts until the next load. A dead handle becomes none. */
bool binding_load(const struct throng_binding *binding, const struct bound_member *member,
                  const uint8_t *object, const struct roster *roster, struct throng_value *value,
                  struct throng_error *error);

/* The reverse, for a value that was read. If it does not fit, some parts may have been stored. */
bool binding_store(const struct bound_member *member, uint8_t *holder, const struct assets *assets,
                   struct throng_value value, struct throng_error *error);
