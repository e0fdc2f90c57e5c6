#include "control/admin/values.h"

#include <float.h>
#include <math.h>
#include <sodium.h>

#include "control/admin/json.h"
#include "control/admin/words.h"
#include "protocol/bounds.h"
#include "protocol/schema/value.h"

json_t *hex_of_bytes(const void *data, size_t size)
{
    char *hex = malloc(2 * size + 1);
    json_t *json = hex ? json_string(sodium_bin2hex(hex, 2 * size + 1, data, size)) : NULL;
    free(hex);
    return json;
}

bool hex_to_bytes(const char *hex, uint8_t *data, size_t *size)
{
    return sodium_hex2bin(data, *size, hex, strlen(hex), NULL, size, NULL) == 0;
}

static size_t real_count(enum throng_kind kind)
{
    return kind == THRONG_KIND_QUAT ? 4 : kind == THRONG_KIND_VEC3 ? 3 : 1;
}

/* Whether its reals are kept as 32-bit floats. */
static bool is_narrow(const struct throng_property_spec *spec)
{
    return spec->precision == 0 &&
           (spec->type == THRONG_TYPE_FLOAT || spec->type == THRONG_TYPE_VEC3);
}

/* From text ----------------------------------------------------------------------------------- */

static bool check_real(const struct property *property, double real, struct throng_error *error)
{
    double low = -FLT_MAX, high = FLT_MAX;
    bool fits = !is_narrow(property->spec) || isfinite((float)real);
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

static bool parse_reals(const struct property *property, const char *text,
                        struct throng_value *value, struct throng_error *error)
{
    size_t count = real_count(value->kind);
    double *reals = value->as.vector; /* a lone real is the first of these */
    if (count == 1 ? !word_to_real(text, reals, error) : !word_to_reals(text, reals, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_real(property, reals[i], error))
            return false;
    return true;
}

static bool parse_enum(const struct throng_property_spec *spec, const char *text, int64_t *index,
                       struct throng_error *error)
{
    struct guess guess = {.word = text};
    for (*index = 0; *index < spec->value_count; ++*index) {
        if (strcmp(text, spec->values[*index]) == 0)
            return true;
        guess_offer(&guess, spec->values[*index]);
    }
    return word_to_int(text, index, NULL) || guess_fail(&guess, "value", error);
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

static bool parse(const struct property *property, const char *text, struct throng_value *value,
                  uint8_t bytes[MAX_VALUE_BYTES], struct throng_error *error)
{
    const struct throng_property_spec *spec = property->spec;
    *value = throng_value_of_kind(type_kind(spec->type));
    if (spec->type == THRONG_TYPE_ENUM)
        return parse_enum(spec, text, &value->as.integer, error);

    switch (value->kind) {
    case THRONG_KIND_BOOL:
        return word_to_bool(text, &value->as.boolean, error);
    case THRONG_KIND_INT:
    case THRONG_KIND_UINT:
        return parse_integer(text, value, error);
    case THRONG_KIND_STRING:
        *value = throng_string(text);
        return true;
    case THRONG_KIND_BYTES:
        *value = throng_bytes(bytes, MAX_VALUE_BYTES);
        return hex_to_bytes(text, bytes, &value->as.span.size) ||
               FAIL(error, THRONG_INVALID, "'%.80s' is not pairs of hex digits", text);
    case THRONG_KIND_ACTOR:
        return strcmp(text, "none") == 0 || word_to_uint(text, &value->as.actor, NULL) ||
               FAIL(error, THRONG_INVALID, "'%.80s' is neither a NetGUID nor 'none'", text);
    default:
        return parse_reals(property, text, value, error);
    }
}

bool value_store_text(const struct property *property, const char *text, uint8_t *stored,
                      struct throng_error *error)
{
    uint8_t bytes[MAX_VALUE_BYTES];
    struct throng_value value;
    if (!parse(property, text, &value, bytes, error))
        return FAIL_WITHIN(error, "%s", property->spec->name);
    return value_store(property, &value, stored, error);
}

/* To JSON ------------------------------------------------------------------------------------- */

/* The shortest decimal that is this float: 0.1, and not 0.10000000149011612. */
static double shorten(float real)
{
    char word[NUMBER_WORD_BYTES];
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(word, sizeof word, "%.*g", digits, real);
        if ((float)strtod(word, NULL) == real)
            return strtod(word, NULL);
    }
    return real;
}

static json_t *real_to_json(const struct throng_property_spec *spec, double real)
{
    return exact_real(is_narrow(spec) ? shorten((float)real) : real);
}

static json_t *vector_to_json(const struct throng_property_spec *spec,
                              const struct throng_value *value)
{
    json_t *array = json_array();
    for (size_t i = 0; i < real_count(value->kind); i++)
        json_array_append_new(array, real_to_json(spec, value->as.vector[i]));
    return array;
}

json_t *value_to_json(const struct throng_property_spec *spec, const struct throng_value *value)
{
    switch (value->kind) {
    case THRONG_KIND_BOOL:
        return json_boolean(value->as.boolean);
    case THRONG_KIND_INT:
        if (value->as.natural < spec->value_count)
            return json_string(spec->values[value->as.natural]);
        return exact_int(value->as.integer);
    case THRONG_KIND_UINT:
        return exact_uint(value->as.natural);
    case THRONG_KIND_REAL:
        return real_to_json(spec, value->as.real);
    case THRONG_KIND_VEC3:
    case THRONG_KIND_QUAT:
        return vector_to_json(spec, value);
    case THRONG_KIND_STRING:
        return json_stringn(value->as.span.data, value->as.span.size);
    case THRONG_KIND_BYTES:
        return hex_of_bytes(value->as.span.data, value->as.span.size);
    case THRONG_KIND_ACTOR:
        return exact_uint(value->as.actor);
    default:
        return json_null();
    }
}
