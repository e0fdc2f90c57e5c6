#include "tests/unit/schema/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const teams[] = {"red", "green", "blue"};

const struct throng_property_spec every_shape[] = {
    {.type = THRONG_TYPE_VEC3, .precision = 0.01, .role = THRONG_ROLE_LOCATION},
    {.type = THRONG_TYPE_VEC3, .precision = 1, .min = -100, .max = 100},
    {.type = THRONG_TYPE_VEC3, .precision = 0.1, .min = -100, .max = 100},
    {.type = THRONG_TYPE_VEC3, .precision = 1e-6, .min = -1e7, .max = 1e7},
    {.type = THRONG_TYPE_VEC3},
    {.type = THRONG_TYPE_ANGLE, .bits = 8, .role = THRONG_ROLE_FACING},
    {.type = THRONG_TYPE_ANGLE, .bits = 9},
    {.type = THRONG_TYPE_ANGLE, .bits = 32},
    {.type = THRONG_TYPE_BOOL},
    {.type = THRONG_TYPE_INT8},
    {.type = THRONG_TYPE_INT16, .min = -3, .max = 1000},
    {.type = THRONG_TYPE_INT32, .condition = THRONG_CONDITION_OWNER_ONLY},
    {.type = THRONG_TYPE_INT64},
    {.type = THRONG_TYPE_UINT8, .min = 1, .max = 5},
    {.type = THRONG_TYPE_UINT16, .condition = THRONG_CONDITION_OWNER_ONLY},
    {.type = THRONG_TYPE_UINT32},
    {.type = THRONG_TYPE_UINT64},
    {.type = THRONG_TYPE_ENUM, .values = teams, .value_count = COUNT_OF(teams)},
    {.type = THRONG_TYPE_FLOAT},
    {.type = THRONG_TYPE_DOUBLE},
    {.type = THRONG_TYPE_DOUBLE, .precision = 0.001},
    {.type = THRONG_TYPE_NORMAL},
    {.type = THRONG_TYPE_QUAT, .bits = 20},
    {.type = THRONG_TYPE_STRING, .max_bytes = 12},
    {.type = THRONG_TYPE_BYTES, .max_bytes = 300},
    {.type = THRONG_TYPE_ACTOR},
};
const uint32_t every_shape_count = COUNT_OF(every_shape);

struct throng_class *try_class(const struct throng_property_spec *properties, uint32_t count,
                               struct throng_error *error)
{
    struct throng_property_spec named[MAX_PROPERTIES + 1];
    char names[MAX_PROPERTIES + 1][16];
    cr_assert_leq(count, COUNT_OF(named));
    for (uint32_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "p%u", i);
        named[i] = properties[i];
        named[i].name = named[i].name ?: names[i];
    }
    struct throng_class_spec spec = {.path = "/T", .properties = named, .property_count = count};
    return class_create(&spec, error);
}

static struct throng_class *kept[64];
static size_t kept_count;

__attribute__((destructor)) static void destroy_kept(void)
{
    while (kept_count)
        class_destroy(kept[--kept_count]);
}

const struct throng_class *class_of(const struct throng_property_spec *properties, uint32_t count)
{
    struct throng_error error;
    cr_assert_lt(kept_count, COUNT_OF(kept));
    kept[kept_count] = try_class(properties, count, &error);
    cr_assert(kept[kept_count], "%s", error.message);
    return kept[kept_count++];
}

uint64_t below(struct random *random, uint64_t limit)
{
    return random_u64(random) % limit;
}

double any_unit(struct random *random)
{
    return (double)(int64_t)random_u64(random) / 0x1p63;
}

uint8_t *exact_copy(const void *data, size_t size)
{
    uint8_t *copy = malloc(size ?: 1);
    assert(copy);
    put_bytes(copy, data, size);
    return copy;
}
