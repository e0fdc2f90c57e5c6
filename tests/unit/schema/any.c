#include "tests/unit/schema/any.h"

#include "protocol/schema/value.h"

static const char *const names[] = {"a", "b", "c", "d"};

static const struct throng_property_spec leaves[] = {
    {.type = THRONG_TYPE_ASSET},
    {.type = THRONG_TYPE_STRING, .max_bytes = 9},
    {.type = THRONG_TYPE_INT16, .min = -3, .max = 1000},
    {.type = THRONG_TYPE_BOOL},
    {.type = THRONG_TYPE_BYTES, .max_bytes = 260},
    {.type = THRONG_TYPE_VEC3, .precision = 1, .min = -100, .max = 100},
    {.type = THRONG_TYPE_ACTOR},
};

enum {
    KEY_LEAVES = 4
};

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static struct throng_property_spec *any_specs(struct random *random, uint32_t count, unsigned depth,
                                              struct allocation **arena)
{
    struct throng_property_spec *specs = arena_copy(arena, NULL, count * sizeof *specs, NULL);
    for (uint32_t i = 0; i < count; i++) {
        struct throng_property_spec *spec = &specs[i];
        uint32_t size = 1 + (uint32_t)below(random, COUNT_OF(names));
        uint64_t choice = depth ? below(random, 5) : 4;
        if (choice == 0) {
            spec->type = THRONG_TYPE_STRUCT;
            spec->fields = any_specs(random, size, depth - 1, arena);
            spec->field_count = size;
        } else if (choice < 3) {
            spec->type = THRONG_TYPE_ARRAY;
            spec->element = any_specs(random, 1, depth - 1, arena);
            *(choice == 1 ? &spec->count : &spec->max_count) = size;
        } else {
            *spec = leaves[below(random, COUNT_OF(leaves))];
        }
        spec->name = count <= COUNT_OF(names) ? names[i] : NULL;
    }
    return specs;
}

struct throng_class *any_class(struct random *random)
{
    struct allocation *arena = NULL;
    uint32_t count = 1 + (uint32_t)below(random, 12);
    struct throng_property_spec *specs = any_specs(random, count, 3, &arena);
    for (uint32_t i = 0; i < count; i++)
        if (!below(random, 5))
            specs[i] = (struct throng_property_spec){
                SET_OF(leaves[below(random, KEY_LEAVES)]),
                .element = below(random, 4) ? any_specs(random, 1, 3, &arena) : NULL};
    struct throng_error error;
    struct throng_class *cls = try_class(specs, count, &error);
    cr_assert(cls, "%s", error.message);
    arena_free(&arena);
    return cls;
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_NESTING deep */
static struct throng_value any_list(struct random *random, const struct property *property,
                                    struct allocation **arena)
{
    size_t count = property_fixed_count(property) ?: below(random, property->spec->max_count + 1);
    struct throng_value *items = arena_copy(arena, NULL, count * sizeof *items, NULL);
    for (size_t i = 0; i < count; i++)
        items[i] = any_value(random, property_part(property, i), arena);
    return throng_list(items, count);
}

struct throng_value any_value(struct random *random, const struct property *property,
                              struct allocation **arena)
{
    static const char bytes[260] = "\xff\0\1";
    static const char digits[] = "123456789";
    struct throng_value asset = throng_value_of_kind(THRONG_KIND_ASSET);
    switch (property->spec->type) {
    case THRONG_TYPE_ASSET:
        asset.as.asset = throng_asset_guid(&digits[below(random, sizeof digits)]);
        return asset;
    case THRONG_TYPE_STRING:
        return throng_string(&digits[below(random, sizeof digits)]);
    case THRONG_TYPE_INT16:
        return throng_int((int64_t)below(random, 1004) - 3);
    case THRONG_TYPE_BOOL:
        return throng_bool(below(random, 2));
    case THRONG_TYPE_BYTES:
        return throng_bytes(bytes, below(random, sizeof bytes + 1));
    case THRONG_TYPE_VEC3:
        return throng_vec3((double)below(random, 101), -7, 100);
    case THRONG_TYPE_ACTOR:
        return throng_reference(2 * below(random, 4));
    default:
        return any_list(random, property, arena);
    }
}

void store_any(struct random *random, const struct property *property, uint8_t *stored)
{
    struct allocation *arena = NULL;
    struct throng_error error;
    struct throng_value value = any_value(random, property, &arena);
    if (!value_store(property, &value, stored, &error))
        cr_assert_fail("%s", error.message);
    arena_free(&arena);
}

bool values_equal(const struct throng_value *a, const struct throng_value *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case THRONG_KIND_LIST:
        for (size_t i = 0; i < a->as.list.count; i++) {
            struct throng_value x = throng_list_at(a, i), y = throng_list_at(b, i);
            if (!values_equal(&x, &y))
                return false;
        }
        return a->as.list.count == b->as.list.count;
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
        return a->as.span.size == b->as.span.size &&
               memcmp(a->as.span.data, b->as.span.data, a->as.span.size) == 0;
    case THRONG_KIND_VEC3:
        return a->as.vector[0] == b->as.vector[0] && a->as.vector[1] == b->as.vector[1] &&
               a->as.vector[2] == b->as.vector[2];
    case THRONG_KIND_BOOL:
        return a->as.boolean == b->as.boolean;
    default:
        return a->as.natural == b->as.natural;
    }
}
/* NOLINTEND(misc-no-recursion) */
