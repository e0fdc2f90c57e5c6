/* From a value to a member's bytes. */
#include <math.h>

#include "protocol/base/error.h"
#include "protocol/schema/list.h"
#include "sdk/server/binding/binding.h"

static bool is_too_small(const struct bound_member *member, struct throng_error *error)
{
    return FAIL(error, THRONG_LIMIT, "the value of %s does not fit its member",
                member->shape->spec->name);
}

/* False if it does not fit. */
static bool store_integer(const struct bound_member *member, uint8_t *holder,
                          struct throng_value value)
{
    if (value.kind == THRONG_KIND_REAL) {
        if (!(fabs(value.as.real) < 0x1p63))
            return false;
        value = throng_int(llround(value.as.real));
    }
    bool is_signed = member->type == THRONG_C_INT;
    bool is_negative = value.kind == THRONG_KIND_INT && value.as.integer < 0;
    uint64_t magnitude = is_negative ? ~value.as.natural : value.as.natural;
    if ((is_negative && !is_signed) ||
        magnitude > UINT64_MAX >> (64 - 8 * member->size + is_signed))
        return false;
    put_uint(holder + member->offset, value.as.natural, member->size);
    return true;
}

/* For chars or an array: clears the unused part, and then sets the length, which may lie there. */
static bool store_length(const struct bound_member *member, uint8_t *holder, size_t count,
                         size_t stride)
{
    if (count * stride > member->size)
        return false;
    memset(holder + member->offset + count * stride, 0, member->size - count * stride);
    return !member->length || store_integer(member->length, holder, throng_uint(count));
}

static bool store_chars(const struct bound_member *member, uint8_t *holder,
                        const struct assets *assets, struct throng_value value)
{
    if (value.kind == THRONG_KIND_ASSET)
        value = throng_string(assets_path(assets, value.as.asset) ?: "");
    if (!store_length(member, holder, value.as.span.size, 1))
        return false;
    put_bytes(holder + member->offset, value.as.span.data, value.as.span.size);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
bool binding_store(const struct bound_member *member, uint8_t *holder, const struct assets *assets,
                   struct throng_value value, struct throng_error *error)
{
    uint8_t *at = holder + member->offset;
    switch (member->type) {
    case THRONG_C_BOOL:
        *at = value.as.boolean;
        return true;
    case THRONG_C_INT:
    case THRONG_C_UINT:
        return store_integer(member, holder, value) || is_too_small(member, error);
    case THRONG_C_FLOAT:
    case THRONG_C_DOUBLE:
        put_reals(at, member->size, member->type == THRONG_C_DOUBLE, value.as.vector);
        return true;
    case THRONG_C_CHARS:
        return store_chars(member, holder, assets, value) || is_too_small(member, error);
    default:
        break;
    }

    bool is_array = member->type == THRONG_C_ARRAY;
    size_t stride = is_array ? member->parts->size : 0;
    if (is_array && !store_length(member, holder, value.as.list.count, stride))
        return is_too_small(member, error);
    struct list_cursor cursor = list_begin(&value);
    for (size_t i = 0; i < value.as.list.count; i++)
        if (!binding_store(&member->parts[is_array ? 0 : i], at + i * stride, assets,
                           list_next(&cursor), error))
            return false;
    return true;
}
