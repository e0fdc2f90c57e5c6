/* Checking a table of members against a class. */
#include "sdk/server/binding/binding.h"

#include "protocol/base/arena.h"
#include "protocol/base/error.h"
#include "sdk/server/api/plain.h"

struct maker {
    struct throng_binding *binding;
    struct throng_error *error;
};

static bool is_integer(const struct throng_member *member)
{
    size_t size = member->size;
    return (member->type == THRONG_C_INT || member->type == THRONG_C_UINT) &&
           (size == 1 || size == 2 || size == 4 || size == 8);
}

static bool is_reals(const struct throng_member *member, size_t count)
{
    return (member->type == THRONG_C_FLOAT && member->size == count * sizeof(float)) ||
           (member->type == THRONG_C_DOUBLE && member->size == count * sizeof(double));
}

/* What the member must be instead, or NULL if it suits the shape. */
static const char *mismatch(const struct throng_member *member, const struct property *shape)
{
    bool is_chars = member->type == THRONG_C_CHARS && member->size;
    bool is_u64 = member->type == THRONG_C_UINT && member->size == sizeof(uint64_t);
    switch (type_kind(shape->spec->type)) {
    case THRONG_KIND_BOOL:
        return member->type == THRONG_C_BOOL && member->size == sizeof(bool) ? NULL : "a bool";
    case THRONG_KIND_REAL:
        return is_reals(member, 1) || is_integer(member) ? NULL : "a number";
    case THRONG_KIND_VEC3:
        return is_reals(member, 3) ? NULL : "three floats or doubles";
    case THRONG_KIND_QUAT:
        return is_reals(member, 4) ? NULL : "four floats or doubles";
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
        return is_chars ? NULL : "chars";
    case THRONG_KIND_ACTOR:
        return is_u64 ? NULL : "a uint64_t";
    case THRONG_KIND_ASSET:
        return is_chars || is_u64 ? NULL : "chars or a uint64_t";
    case THRONG_KIND_LIST:
        if (shape->fields)
            return member->type == THRONG_C_STRUCT && member->parts &&
                           member->part_count == shape->spec->field_count
                       ? NULL
                       : "a struct with a part for each field";
        return member->type == THRONG_C_ARRAY && member->parts && member->part_count == 1 &&
                       member->parts->size &&
                       (member->length || member->size % member->parts->size == 0)
                   ? NULL
                   : "an array with its element as the one part";
    default:
        return is_integer(member) ? NULL : "an integer of 1, 2, 4 or 8 bytes";
    }
}

static bool lies_within(const struct throng_member *member, size_t room)
{
    return member->offset <= room && member->size <= room - member->offset;
}

static bool take_length(struct maker *maker, struct bound_member *bound,
                        const struct throng_member *length, size_t room)
{
    if (bound->type != THRONG_C_CHARS && bound->type != THRONG_C_ARRAY)
        return FAIL(maker->error, THRONG_INVALID, "only chars and an array can have a length");
    if (!is_integer(length) || !lies_within(length, room))
        return FAIL(maker->error, THRONG_INVALID, "its length must be an integer beside it");
    struct bound_member copy = {
        .type = length->type, .offset = length->offset, .size = length->size};
    bound->length = arena_copy(&maker->binding->allocations, &copy, sizeof copy, maker->error);
    return bound->length;
}

static const struct throng_member *find_member(const struct throng_member *members, size_t count,
                                               const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (members[i].name && strcmp(members[i].name, name) == 0)
            return &members[i];
    return NULL;
}

/* Sets `*values` to how many its parts can take. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static bool take_member(struct maker *maker, struct bound_member *bound,
                        const struct throng_member *member, size_t room, size_t *values)
{
    const struct property *shape = bound->shape;
    const char *wanted = mismatch(member, shape);
    if (wanted)
        return FAIL(maker->error, THRONG_INVALID, "type %s needs %s", type_name(shape->spec->type),
                    wanted);
    if (!lies_within(member, room))
        return FAIL(maker->error, THRONG_INVALID, "it does not lie within what holds it");
    *bound = (struct bound_member){shape, member->type, member->offset, .size = member->size};
    *values = 0;
    if (member->length && !take_length(maker, bound, member->length, room))
        return false;
    if (!property_is_list(shape))
        return true;

    struct bound_member *parts = arena_copy(&maker->binding->allocations, NULL,
                                            member->part_count * sizeof *parts, maker->error);
    bound->parts = parts;
    for (size_t i = 0, nested; parts && i < member->part_count; i++) {
        parts[i].shape = property_part(shape, i);
        const char *name = shape->fields ? parts[i].shape->spec->name : "element";
        const struct throng_member *part =
            shape->fields ? find_member(member->parts, member->part_count, name) : member->parts;
        if (!part)
            return FAIL(maker->error, THRONG_NOT_FOUND, "it has no part for field '%s'", name);
        if (!take_member(maker, &parts[i], part, shape->fields ? member->size : part->size,
                         &nested))
            return FAIL_WITHIN(maker->error, "%s", name);
        *values += 1 + nested;
    }
    if (!parts || shape->fields)
        return parts;

    size_t capacity = member->size / parts->size;
    size_t most = shape->spec->count ?: shape->spec->max_count;
    *values *= min_u64(capacity, most);
    return (capacity >= shape->spec->count && (member->length || capacity <= most)) ||
           FAIL(maker->error, THRONG_INVALID,
                "it has %zu elements, and the class's array has %s%zu", capacity,
                shape->spec->count ? "" : "at most ", most);
}

static enum member_form form_of(const struct bound_member *member)
{
    if (member->type == THRONG_C_FLOAT && plain_is_usual_vec3(member->shape))
        return FORM_VEC3;
    if (member->type == THRONG_C_FLOAT && member->shape->spec->type == THRONG_TYPE_ANGLE)
        return FORM_ANGLE;
    if (member->type == THRONG_C_FLOAT || member->type == THRONG_C_DOUBLE)
        return FORM_REALS;
    return member->length ? FORM_WITH_LENGTH : FORM_OTHER;
}

static bool take_members(struct maker *maker, const struct throng_member *members, size_t count)
{
    if (count && !members)
        return FAIL(maker->error, THRONG_INVALID, "the table of members is NULL");
    struct throng_binding *binding = maker->binding;
    struct bound_member *bound =
        arena_copy(&binding->allocations, NULL, count * sizeof *bound, maker->error);
    size_t most_values = 0, values;
    for (size_t i = 0; bound && i < count; i++) {
        const char *name = members[i].name ?: "";
        int number = throng_class_find_property(binding->cls, name);
        if (number < 0)
            return FAIL(maker->error, THRONG_NOT_FOUND, "it has no property '%s'", name);
        bound[i].shape = &binding->cls->properties[number];
        if (bound[i].shape->key)
            return FAIL(maker->error, THRONG_INVALID, "%s is a collection, which cannot be bound",
                        name);
        if (find_member(members, i, name))
            return FAIL(maker->error, THRONG_INVALID, "%s is bound twice", name);
        if (!take_member(maker, &bound[i], &members[i], UINT32_MAX, &values))
            return FAIL_WITHIN(maker->error, "%s", name);
        bound[i].form = form_of(&bound[i]);
        bound[i].number = (uint32_t)number;
        bound[i].copy_offset = binding->copy_size;
        most_values = max_u64(most_values, values);
        binding->copy_size += bound[i].size + (bound[i].length ? bound[i].length->size : 0);
    }
    binding->members = bound;
    binding->member_count = count;
    binding->values = arena_copy(&binding->allocations, NULL, most_values * sizeof *binding->values,
                                 maker->error);
    return bound && binding->values;
}

struct throng_binding *binding_create(const struct throng_class *cls,
                                      const struct throng_member *members, size_t count,
                                      struct throng_error *error)
{
    struct allocation *arena;
    struct throng_binding *binding = arena_start(&arena, cls->allocator, error)
                                         ? arena_copy(&arena, NULL, sizeof *binding, error)
                                         : NULL;
    if (!binding) {
        arena_free(&arena);
        return NULL;
    }
    *binding = (struct throng_binding){.cls = cls, .allocations = arena};
    if (take_members(&(struct maker){binding, error}, members, count))
        return binding;
    error_prefix(error, "class %s", cls->spec.path);
    binding_destroy(binding);
    return NULL;
}

void binding_destroy(struct throng_binding *binding)
{
    struct allocation *arena = binding->allocations;
    arena_free(&arena);
}
