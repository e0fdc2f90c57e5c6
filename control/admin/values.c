#include "control/admin/values.h"

#include <float.h>
#include <math.h>

#include "control/admin/json.h"
#include "protocol/schema/value.h"

const struct property *property_named(const struct property *properties, uint32_t count,
                                      const char *name, const char *what,
                                      struct throng_error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name, properties[i].spec->name) == 0)
            return &properties[i];
    struct guess guess = {.word = name};
    for (uint32_t i = 0; i < count; i++)
        guess_offer(&guess, properties[i].spec->name);
    guess_fail(&guess, what, error);
    return NULL;
}

/* Single values ------------------------------------------------------------------------------- */

static bool check_real(const struct property *property, double real, struct throng_error *error)
{
    double low = -FLT_MAX, high = FLT_MAX;
    bool fits = !spec_is_narrow(property->spec) || isfinite((float)real);
    if (property->scale != 0) {
        double steps = nearbyint(real * property->scale);
        low = (double)property->low;
        high = low + (double)property->span;
        fits = steps >= low && steps <= high;
        low /= property->scale;
        high /= property->scale;
    }
    return fits || FAIL(error, THRONG_INVALID, "%.15g is not from %.15g to %.15g", real, low, high);
}

static bool check_reals(const struct property *property, const struct throng_value *value,
                        struct throng_error *error)
{
    for (size_t i = 0; i < kind_real_count(value->kind); i++)
        if (!check_real(property, value->as.vector[i], error))
            return false;
    return true;
}

/* A name stays one, since a level's hash is of its values as they were given. */
static bool parse_enum(const struct throng_property_spec *spec, const char *text,
                       struct throng_value *value, struct throng_error *error)
{
    struct guess guess = {.word = text};
    for (uint32_t i = 0; i < spec->value_count; i++) {
        if (strcmp(text, spec->values[i]) == 0) {
            *value = throng_string(spec->values[i]);
            return true;
        }
        guess_offer(&guess, spec->values[i]);
    }
    return word_to_int(text, &value->as.integer, NULL) || guess_fail(&guess, "value", error);
}

/* Either kind will do, and value_store() then names the property's own range. */
static bool parse_integer(const char *text, struct throng_value *value, struct throng_error *error)
{
    value->kind = THRONG_KIND_INT;
    if (word_to_int(text, &value->as.integer, NULL))
        return true;
    value->kind = THRONG_KIND_UINT;
    return word_to_uint(text, &value->as.natural, NULL) ||
           FAIL(error, THRONG_INVALID, "'%.80s' is not an integer of at most 64 bits", text);
}

static bool parse_span(const char *text, struct allocation **arena, struct throng_value *value,
                       struct throng_error *error)
{
    size_t size = strlen(text);
    uint8_t *data = arena_copy(arena, text, size + 1, error);
    if (!data)
        return false;
    if (value->kind != THRONG_KIND_BYTES) {
        *value = throng_string((const char *)data);
        return true;
    }
    *value = throng_bytes(data, size);
    return hex_to_bytes(text, data, &value->as.span.size) ||
           FAIL(error, THRONG_INVALID, "'%.80s' is not pairs of hex digits", text);
}

static bool parse(const struct property *property, const char *text, struct allocation **arena,
                  struct throng_value *value, struct throng_error *error)
{
    if (property->spec->type == THRONG_TYPE_ENUM)
        return parse_enum(property->spec, text, value, error);

    switch (value->kind) {
    case THRONG_KIND_BOOL:
        return word_to_bool(text, &value->as.boolean, error);
    case THRONG_KIND_INT:
    case THRONG_KIND_UINT:
        return parse_integer(text, value, error);
    case THRONG_KIND_STRING:
    case THRONG_KIND_BYTES:
    case THRONG_KIND_ASSET:
        return parse_span(text, arena, value, error);
    case THRONG_KIND_ACTOR:
        return strcmp(text, "none") == 0 || word_to_uint(text, &value->as.actor, NULL) ||
               FAIL(error, THRONG_INVALID, "'%.80s' is neither a NetGUID nor 'none'", text);
    case THRONG_KIND_REAL:
        return word_to_real(text, &value->as.real, error) && check_reals(property, value, error);
    default:
        return word_to_reals(text, value->as.vector, kind_real_count(value->kind), error) &&
               check_reals(property, value, error);
    }
}

/* Lists --------------------------------------------------------------------------------------- */

static bool read_vector(const struct property *property, json_t *list, struct throng_value *value,
                        struct throng_error *error)
{
    size_t count = kind_real_count(value->kind);
    for (size_t i = 0; i < count; i++) {
        char word[NUMBER_WORD_BYTES];
        const char *text = text_of_json(json_array_get(list, i), word);
        if (!text || json_array_size(list) != count)
            return FAIL(error, THRONG_INVALID, "it takes a list of %zu numbers", count);
        if (!word_to_real(text, &value->as.vector[i], error))
            return false;
    }
    return check_reals(property, value, error);
}

static bool read_default(const struct property *property, struct allocation **arena,
                         struct throng_value *value, struct throng_error *error)
{
    uint8_t *stored = arena_copy(arena, NULL, property->size, error);
    if (!stored)
        return false;
    value_store_default(property, stored);
    *value = value_load(property, stored);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as a checked class nests */
bool values_read(const struct property *properties, uint32_t count, const char *what,
                 json_t *object, struct allocation **arena, struct throng_value *values,
                 struct throng_error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!property_named(properties, count, json_object_iter_key(at), what, error))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = properties[i].spec->name;
        json_t *given = json_object_get(object, name);
        if (given ? !value_read(&properties[i], given, arena, &values[i], error)
                  : !read_default(&properties[i], arena, &values[i], error))
            return FAIL_WITHIN(error, "%s", name);
    }
    return true;
}

static bool read_struct(const struct property *property, json_t *object, struct allocation **arena,
                        struct throng_value *value, struct throng_error *error)
{
    uint32_t count = property->spec->field_count;
    if (!json_is_object(object))
        return FAIL(error, THRONG_INVALID, "a struct takes an object, such as {\"%s\": ...}",
                    property->fields->spec->name);
    struct throng_value *fields = arena_copy(arena, NULL, count * sizeof *fields, error);
    *value = throng_list(fields, count);
    return fields && values_read(property->fields, count, "field", object, arena, fields, error);
}

static bool read_array(const struct property *property, json_t *list, struct allocation **arena,
                       struct throng_value *value, struct throng_error *error)
{
    const struct throng_property_spec *spec = property->spec;
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        return FAIL(error, THRONG_INVALID, "an array takes a list, between [ and ]");
    if (spec->count && count != spec->count)
        return FAIL(error, THRONG_INVALID, "it takes %u elements (count), not %zu", spec->count,
                    count);
    if (!spec->count && count > spec->max_count)
        return FAIL(error, THRONG_LIMIT, "it holds at most %u elements (max_count), not %zu",
                    spec->max_count, count);
    struct throng_value *elements = arena_copy(arena, NULL, count * sizeof *elements, error);
    *value = throng_list(elements, count);
    for (size_t i = 0; elements && i < count; i++)
        if (!value_read(property->element, json_array_get(list, i), arena, &elements[i], error))
            return FAIL_WITHIN(error, "element %zu", i);
    return elements;
}

bool value_read(const struct property *property, json_t *given, struct allocation **arena,
                struct throng_value *value, struct throng_error *error)
{
    enum throng_type type = property->spec->type;
    char word[NUMBER_WORD_BYTES];
    const char *text = text_of_json(given, word);
    *value = throng_value_of_kind(type_kind(type));
    bool is_vector = kind_real_count(value->kind) > 1;
    if (value->kind != THRONG_KIND_LIST && !is_vector && !text)
        return FAIL(error, THRONG_INVALID, "type %s takes a string, a number or a bool",
                    type_name(type));
    if (value->kind != THRONG_KIND_LIST && text && !(is_vector && *text == '['))
        return parse(property, text, arena, value, error);

    json_t *json = json_as_typed(given, error);
    bool good =
        json && (is_vector                    ? read_vector(property, json, value, error)
                 : type == THRONG_TYPE_STRUCT ? read_struct(property, json, arena, value, error)
                                              : read_array(property, json, arena, value, error));
    json_decref(json);
    return good;
}

/* NOLINTEND(misc-no-recursion) */
