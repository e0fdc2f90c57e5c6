/* What the schema's tests share. */
#pragma once

#include "protocol/base/random.h"
#include "protocol/bounds.h"
#include "protocol/schema/class.h"
#include "tests/criterion.h"

#define assert_mentions(text, part) \
    cr_assert(strstr(text, part), "'%s' does not mention '%s'", text, part)

/* Class /T with these properties. One without a name is called p0, p1, and so on. */
struct throng_class *try_class(const struct throng_property_spec *properties, uint32_t count,
                               struct throng_error *error);

/* The same, which must succeed. The class lasts until the process ends. */
const struct throng_class *class_of(const struct throng_property_spec *properties, uint32_t count);

#define PROPERTY(...) (class_of(&(struct throng_property_spec){__VA_ARGS__}, 1)->properties)

/* Parts of a spec's initialiser. */
#define TYPE(...) ((const struct throng_property_spec){.type = __VA_ARGS__})
#define ARRAY_OF(spec) .type = THRONG_TYPE_ARRAY, .element = &(spec)
#define SET_OF(spec) .type = THRONG_TYPE_COLLECTION, .key = &(spec), .max_count = MAX_ITEMS
#define STRUCT_OF(...)                                                                        \
    .type = THRONG_TYPE_STRUCT, .fields = (const struct throng_property_spec[]){__VA_ARGS__}, \
    .field_count = COUNT_OF(((const struct throng_property_spec[]){__VA_ARGS__}))

#define LIST(...)                                           \
    throng_list((const struct throng_value[]){__VA_ARGS__}, \
                COUNT_OF(((const struct throng_value[]){__VA_ARGS__})))

/* Every width of lane, and every type but an asset and those with parts. */
extern const struct throng_property_spec every_shape[];
extern const uint32_t every_shape_count;

uint64_t below(struct random *random, uint64_t limit);

/* From -1 to 1. */
double any_unit(struct random *random);

/* A heap copy of just that size, so that ASan sees a read past the end. */
uint8_t *exact_copy(const void *data, size_t size);
