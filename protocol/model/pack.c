#include "protocol/model/pack.h"

#include "protocol/base/error.h"
#include "protocol/model/numbers.h"
#include "protocol/schema/property.h"

/* Of an array or of bytes. */
static size_t length_of(const struct throng_field *field, const uint8_t *holder)
{
    return field->capacity ? load_uint(holder + field->length_offset, sizeof(uint32_t))
                           : field_capacity(field);
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_NESTING deep */

/* Adds the values that it takes, and checks the lengths by which they will be read. */
static bool measure(const struct throng_field *field, const uint8_t *holder, size_t *total,
                    struct throng_error *error)
{
    bool good = !field->capacity || length_of(field, holder) <= field->capacity ||
                FAIL(error, THRONG_LIMIT, "its length is at most %zu, not %zu", field->capacity,
                     length_of(field, holder));
    *total += 1;
    if (field->type == THRONG_TYPE_STRUCT)
        FOR_EACH_FIELD (part, field->fields)
            good = good && measure(part, holder + field->offset, total, error);
    for (size_t i = 0; good && field->type == THRONG_TYPE_ARRAY && i < length_of(field, holder);
         i++)
        good = measure(field_element(field), holder + i * field_element(field)->size, total, error);
    return good || FAIL_WITHIN(error, "%s", field->name ?: "element");
}

static struct throng_value take_number(const struct throng_field *field, const uint8_t *at)
{
    struct throng_value value = throng_value_of_kind(type_kind(field->type));
    size_t reals = kind_reals(value.kind);
    if (reals)
        load_reals(at, field->size, field->size == reals * sizeof(double), value.as.vector);
    else if (value.kind == THRONG_KIND_INT && field->type != THRONG_TYPE_ENUM)
        value.as.integer = sign_extend(load_uint(at, field->size), field->size);
    else
        value.as.natural = load_uint(at, field->size);
    return value;
}

static struct throng_value take(const struct throng_field *field, const uint8_t *holder,
                                struct throng_value **spare);

static struct throng_value take_fields(const struct throng_field *fields, const uint8_t *holder,
                                       struct throng_value **spare)
{
    struct throng_value *parts = *spare, list = throng_list(parts, fields_count(fields));
    *spare += list.as.list.count;
    FOR_EACH_FIELD (field, fields)
        *parts++ = take(field, holder, spare);
    return list;
}

static struct throng_value take_elements(const struct throng_field *array, const uint8_t *holder,
                                         struct throng_value **spare)
{
    struct throng_value *parts = *spare;
    size_t count = length_of(array, holder);
    *spare += count;
    for (size_t i = 0; i < count; i++)
        parts[i] = take(field_element(array), holder + i * field_element(array)->size, spare);
    return throng_list(parts, count);
}

static struct throng_value take(const struct throng_field *field, const uint8_t *holder,
                                struct throng_value **spare)
{
    const uint8_t *at = holder + field->offset;
    switch (field->type) {
    case THRONG_TYPE_BOOL:
        return throng_bool(*at);
    case THRONG_TYPE_STRUCT:
        return take_fields(field->fields, at, spare);
    case THRONG_TYPE_ARRAY:
        return take_elements(field, holder, spare);
    case THRONG_TYPE_BYTES:
        return throng_bytes(at, length_of(field, holder));
    case THRONG_TYPE_STRING:
    case THRONG_TYPE_ASSET:
        return (struct throng_value){
            THRONG_KIND_STRING,
            .as.span = {(const char *)at, strnlen((const char *)at, field->size)}};
    default:
        return take_number(field, at);
    }
}
/* NOLINTEND(misc-no-recursion) */

bool pack_open(struct pack *pack, const struct throng_field *fields, const void *holder,
               const struct throng_allocator *allocator, struct throng_error *error)
{
    size_t total = 0;
    if (!holder && fields->size) {
        error_missing(error, "a struct");
        return false;
    }
    FOR_EACH_FIELD (field, fields)
        if (!measure(field, holder, &total, error))
            return false;
    pack->allocator = allocator;
    pack->values = total <= COUNT_OF(pack->room) ? pack->room
                                                 : allocate(allocator, total * sizeof *pack->room);
    if (!pack->values)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    struct throng_value *spare = pack->values;
    pack->count = take_fields(fields, holder, &spare).as.list.count;
    return true;
}

void pack_close(struct pack *pack)
{
    if (pack_has_heap(pack))
        deallocate(pack->allocator, pack->values);
}
