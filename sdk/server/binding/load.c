/* From a member's bytes to a value. */
#include <inttypes.h>

#include "protocol/base/error.h"
#include "sdk/server/binding/binding.h"

struct loader {
    const struct roster *roster;
    struct throng_value *free_values;
    struct throng_error *error;
};

static struct throng_value load_integer(const struct bound_member *member, const uint8_t *holder)
{
    uint64_t bits = load_uint(holder + member->offset, member->size);
    int64_t extended = sign_extend(bits, member->size);
    return member->type == THRONG_C_UINT ? throng_uint(bits) : throng_int(extended);
}

struct throng_value binding_load_reals(const struct bound_member *member, const uint8_t *at)
{
    struct throng_value value = throng_value_of_kind(type_kind(member->shape->spec->type));
    load_reals(at, member->size, member->type == THRONG_C_DOUBLE, value.as.vector);
    return value;
}

static struct throng_value load_number(const struct loader *loader,
                                       const struct bound_member *member, const uint8_t *holder)
{
    struct throng_value value = load_integer(member, holder);
    enum throng_type type = member->shape->spec->type;
    if (type == THRONG_TYPE_ACTOR || type == THRONG_TYPE_ASSET)
        value.kind = type_kind(type);
    if (type == THRONG_TYPE_ACTOR && is_handle(value.as.actor) &&
        !roster_find_target(loader->roster, value.as.actor))
        value.as.actor = 0;
    return value;
}

/* `*count` comes in as the most, and stays so for a member without a length. */
static bool load_length(const struct loader *loader, const struct bound_member *member,
                        const uint8_t *holder, size_t *count)
{
    if (!member->length)
        return true;
    struct throng_value length = load_integer(member->length, holder);
    if (length.as.natural > *count)
        return FAIL(loader->error, THRONG_LIMIT, "the length of %s is from 0 to %zu, not %" PRId64,
                    member->shape->spec->name, *count, length.as.integer);
    *count = length.as.natural;
    return true;
}

static bool load_chars(const struct loader *loader, const struct bound_member *member,
                       const uint8_t *holder, struct throng_value *value)
{
    const char *chars = (const char *)holder + member->offset;
    *value = throng_bytes(chars, member->size);
    if (member->shape->spec->type != THRONG_TYPE_BYTES)
        value->kind = THRONG_KIND_STRING;
    if (value->kind == THRONG_KIND_STRING && !member->length)
        value->as.span.size = strnlen(chars, member->size);
    return load_length(loader, member, holder, &value->as.span.size);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static bool load(struct loader *loader, const struct bound_member *member, const uint8_t *holder,
                 struct throng_value *value)
{
    const uint8_t *at = holder + member->offset;
    switch (member->type) {
    case THRONG_C_BOOL:
        *value = throng_bool(*at);
        return true;
    case THRONG_C_INT:
    case THRONG_C_UINT:
        *value = load_number(loader, member, holder);
        return true;
    case THRONG_C_FLOAT:
    case THRONG_C_DOUBLE:
        *value = binding_load_reals(member, at);
        return true;
    case THRONG_C_CHARS:
        return load_chars(loader, member, holder, value);
    default:
        break;
    }

    const struct throng_property_spec *spec = member->shape->spec;
    bool is_array = member->type == THRONG_C_ARRAY;
    size_t stride = is_array ? member->parts->size : 0;
    size_t count = is_array ? min_u64(member->size / stride, spec->count ?: spec->max_count)
                            : spec->field_count;
    if (!load_length(loader, member, holder, &count))
        return false;
    struct throng_value *parts = loader->free_values;
    loader->free_values += count;
    *value = throng_list(parts, count);
    for (size_t i = 0; i < count; i++)
        if (!load(loader, &member->parts[is_array ? 0 : i], at + i * stride, &parts[i]))
            return false;
    return true;
}

bool binding_load(const struct throng_binding *binding, const struct bound_member *member,
                  const uint8_t *object, const struct roster *roster, struct throng_value *value,
                  struct throng_error *error)
{
    return load(&(struct loader){roster, binding->values, error}, member, object, value);
}
