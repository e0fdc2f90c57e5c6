/*
 * A value as an operator gives it: as text, or as JSON of the shape that shown.h describes.
 *
 *   bool               true
 *   integer, actor     42, none
 *   enum               prone, 2
 *   real, angle        0.25
 *   vector, quat       10,0,0 or [10,0,0]
 *   string, asset      any text
 *   bytes              c0ffee
 *   struct, array      {"id":1,"at":[0,0,2]}, [1,2]
 *
 * Within JSON, a string may stand for any part, with the text that one would type for it.
 */
#pragma once

#include <jansson.h>

#include "protocol/base/arena.h"
#include "protocol/schema/property.h"

/* One of a row of properties, arguments or fields. A failure calls it a `what`. */
const struct property *property_named(const struct property *properties, uint32_t count,
                                      const char *name, const char *what,
                                      struct throng_error *error);

/*
 * For any type but a collection. Unlike a simulation's, a real out of range is refused; other
 * ranges are left to value_store(). The caller says in the error which property it was. The value
 * borrows from `arena`.
 */
bool value_read(const struct property *property, json_t *given, struct allocation **arena,
                struct throng_value *value, struct throng_error *error);

/* A value for each of such a row, from an object or NULL. One that it lacks has its default. */
bool values_read(const struct property *properties, uint32_t count, const char *what,
                 json_t *object, struct allocation **arena, struct throng_value *values,
                 struct throng_error *error);

static inline size_t kind_real_count(enum throng_kind kind)
{
    return kind == THRONG_KIND_QUAT ? 4 : kind == THRONG_KIND_VEC3 ? 3 : 1;
}

/* Whether its reals are kept as 32-bit floats. */
static inline bool spec_is_narrow(const struct throng_property_spec *spec)
{
    return spec->precision == 0 &&
           (spec->type == THRONG_TYPE_FLOAT || spec->type == THRONG_TYPE_VEC3);
}
