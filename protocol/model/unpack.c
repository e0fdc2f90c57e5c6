#include "protocol/model/unpack.h"

#include "protocol/base/error.h"
#include "protocol/model/numbers.h"
#include "protocol/schema/list.h"
#include "protocol/schema/value.h"

static void put_number(const struct throng_field *field, const struct throng_value *value,
                       uint8_t *at)
{
    size_t reals = kind_reals(value->kind);
    if (!reals)
        put_uint(at, value->kind == THRONG_KIND_BOOL ? value->as.boolean : value->as.natural,
                 field->size);
    else
        put_reals(at, field->size, field->size == reals * sizeof(double), value->as.vector);
}

static void put_length(const struct throng_field *field, size_t length, uint8_t *holder)
{
    if (field->capacity)
        put_u32(holder + field->length_offset, (uint32_t)length);
}

static void put_span(const struct throng_field *field, const struct throng_value *value,
                     uint8_t *holder)
{
    size_t size = min_u64(value->as.span.size, field_capacity(field));
    put_bytes(holder + field->offset, value->as.span.data, size);
    put_length(field, size, holder);
}

/* Into zeros. A game could make up a callback's values, so none is trusted to be within bounds. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
static void put_value(const struct throng_field *field, const struct throng_value *value,
                      const struct assets *assets, uint8_t *holder)
{
    uint8_t *at = holder + field->offset;
    if (value->kind != type_kind(field->type))
        return;
    if (field->type == THRONG_TYPE_STRUCT) {
        struct list_cursor cursor = list_begin(value);
        for (const struct throng_field *part = field->fields;
             part->size && cursor.index < value->as.list.count; part = field_after(part)) {
            struct throng_value next = list_next(&cursor);
            put_value(part, &next, assets, at);
        }
    } else if (field->type == THRONG_TYPE_ARRAY) {
        struct list_cursor cursor = list_begin(value);
        size_t count = min_u64(value->as.list.count, field_capacity(field));
        put_length(field, count, holder);
        for (const struct throng_field *part = field_element(field); count--;
             holder += part->size) {
            struct throng_value next = list_next(&cursor);
            put_value(part, &next, assets, holder);
        }
    } else if (field->type == THRONG_TYPE_ASSET) {
        const char *path = assets_path(assets, value->as.asset) ?: "";
        put_bytes(at, path, strnlen(path, field->size - 1));
    } else if (field->type == THRONG_TYPE_STRING || field->type == THRONG_TYPE_BYTES) {
        put_span(field, value, holder);
    } else {
        put_number(field, value, at);
    }
}

static void unpack(const struct throng_field *field, const struct throng_value *value,
                   const struct assets *assets, uint8_t *holder)
{
    memset(holder + field->offset, 0, field->size);
    put_value(field, value, assets, holder);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep */
void unpack_defaults(const struct throng_field *field, const struct property *shape, void *holder)
{
    static const uint8_t zeros[sizeof(double[4])];
    uint8_t *at = (uint8_t *)holder + field->offset, stored[sizeof zeros];
    if (field->type == THRONG_TYPE_STRUCT) {
        const struct property *part_shape = shape->fields;
        FOR_EACH_FIELD (part, field->fields)
            unpack_defaults(part, part_shape++, at);
    } else if (field->type == THRONG_TYPE_ARRAY) {
        const struct throng_field *part = field_element(field);
        for (size_t i = 0; i < field_capacity(field); i++)
            unpack_defaults(part, shape->element, (uint8_t *)holder + i * part->size);
    } else if (shape->lanes && !shape->has_assets && memcmp(at, zeros, field->size) == 0) {
        value_store_default(shape, stored);
        struct throng_value value = value_load(shape, stored);
        put_number(field, &value, at);
    }
}

void unpack_property(const struct throng_field *field, const struct property *shape,
                     const struct throng_value *value, const struct assets *assets, void *holder)
{
    unpack(field, value, assets, holder);
    if (value->kind == THRONG_KIND_NONE)
        unpack_defaults(field, shape, holder);
}

void unpack_item(const struct throng_model_collection *collection, const struct throng_item *given,
                 const struct assets *assets, void *item)
{
    FOR_EACH_FIELD (field, collection->item)
        unpack(field, field == collection->item ? &given->key : &given->value, assets, item);
}

bool unpack_args(const struct throng_model_rpc *rpc, const struct throng_value *values,
                 size_t count, const struct assets *assets, void *args, struct throng_error *error)
{
    if (count != fields_count(rpc->args) || (count && !(values && args)))
        return FAIL(error, THRONG_INVALID,
                    "RPC '%s' needs the callback's values and their count, and a struct for them",
                    rpc->name);
    for (const struct throng_field *field = rpc->args; count--; field = field_after(field))
        unpack(field, values++, assets, args);
    return true;
}
