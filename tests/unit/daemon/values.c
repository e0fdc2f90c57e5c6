#include "control/admin/values.h"

#include <math.h>

#include "control/admin/client.h"
#include "control/admin/json.h"
#include "control/admin/shown.h"
#include "protocol/base/random.h"
#include "protocol/bounds.h"
#include "protocol/schema/class.h"
#include "protocol/schema/value.h"
#include "tests/unit/daemon/files.h"

struct example {
    struct throng_property_spec spec;
    const char *typed, *shown;
};

#define SPEC(kind, ...)                                      \
    {                                                        \
        .name = "p", .type = THRONG_TYPE_##kind, __VA_ARGS__ \
    }

static const char *const stances[] = {"standing", "prone", "0"};

/* clang-format off */
static const struct throng_property_spec byte = {.type = THRONG_TYPE_UINT8};
static const struct throng_property_spec fields[] = {
    {"stance", THRONG_TYPE_ENUM, .values = stances, .value_count = 3},
    {"at", THRONG_TYPE_VEC3, .precision = 0.5, .min = -8, .max = 8},
    {"marks", THRONG_TYPE_ARRAY, .element = &byte, .count = 2},
};
#define POSE SPEC(STRUCT, .fields = fields, .field_count = COUNT_OF(fields))
#define POSES SPEC(ARRAY, .element = &pose, .max_count = 2)
static const struct throng_property_spec pose = POSE;

static const struct example examples[] = {
    {SPEC(BOOL), "true", "true"},
    {SPEC(BOOL), "No", "false"},
    {SPEC(INT8), "-128", "-128"},
    {SPEC(INT16), "+010", "10"},
    {SPEC(INT32), "-0x10", "-16"},
    {SPEC(INT64), "-9007199254740991", "-9007199254740991"},
    {SPEC(INT64), "-9223372036854775808", "\"-9223372036854775808\""},
    {SPEC(UINT8), "255", "255"},
    {SPEC(UINT16), "6e4", "60000"},
    {SPEC(UINT32), "4_294_967_295", "4294967295"},
    {SPEC(UINT64), "9007199254740993", "\"9007199254740993\""},
    {SPEC(UINT64), "18446744073709551615", "\"18446744073709551615\""},
    {SPEC(ENUM, .values = stances, .value_count = 3), "prone", "\"prone\""},
    {SPEC(ENUM, .values = stances, .value_count = 3), "1", "\"prone\""},
    {SPEC(ENUM, .values = stances, .value_count = 3), "0", "\"0\""},
    {SPEC(FLOAT), "0.1", "0.1"},
    {SPEC(FLOAT), "3.4028235e38", "3.4028235e+38"},
    {SPEC(FLOAT, .precision = 0.01), "1.234", "1.23"},
    {SPEC(DOUBLE), "0.30000000000000004", "0.30000000000000004"},
    {SPEC(DOUBLE), "1000000", "1000000"},
    {SPEC(DOUBLE), "1e19", "1e+19"},
    {SPEC(VEC3, .precision = 0.01), "10,0,-0.07", "[10,0,-0.07]"},
    {SPEC(VEC3), "0.1, 2, 3", "[0.1,2,3]"},
    {SPEC(NORMAL), "0,-5,0", "[0,-1,0]"},
    {SPEC(ANGLE, .bits = 8), "-90", "270"},
    {SPEC(QUAT), "0,0,2,0", "[0,0,1,0]"},
    {SPEC(STRING, .max_bytes = 16), "", "\"\""},
    {SPEC(STRING, .max_bytes = 16), "é \"a=b\"", "\"é \\\"a=b\\\"\""},
    {SPEC(STRING, .max_bytes = 16), "\033[2J\n\xc2\x9b", "\"\\u001B[2J\\n\\u009B\""},
    {SPEC(BYTES, .max_bytes = 3), "C0ff00", "\"c0ff00\""},
    {SPEC(ACTOR), "42", "42"},
    {SPEC(ACTOR), "none", "0"},
    {SPEC(VEC3), "[1, 2.5, \"3\"]", "[1,2.5,3]"},
    {SPEC(STRING, .max_bytes = 16), "[1]", "\"[1]\""},
    {SPEC(ASSET), "/Game/Oak", "\"/Game/Oak\""},
    {SPEC(ASSET), "", "\"\""},
    {POSE, "{\"marks\":[1,\"0x10\"],\"at\":\"1,2,3\",\"stance\":1}",
     "{\"stance\":\"prone\",\"at\":[1,2,3],\"marks\":[1,16]}"},
    {POSES, "[]", "[]"},
    {POSES, "[{}]", "[{\"stance\":\"standing\",\"at\":[0,0,0],\"marks\":[0,0]}]"},
};

static const struct example mistakes[] = {
    {SPEC(BOOL), "2", "'2' is neither true nor false"},
    {SPEC(UINT8), "256", "p takes 0 to 255, not 256"},
    {SPEC(UINT8), "-1", "p takes 0 to 255, not -1"},
    {SPEC(UINT8), "1.5", "'1.5' is not an integer"},
    {SPEC(UINT8), "", "'' is not an integer"},
    {SPEC(INT8), "--1", "'--1' is not an integer"},
    {SPEC(UINT64), "18446744073709551616", "is not an integer of at most 64 bits"},
    {SPEC(INT64), "9223372036854775808", "p takes -9223372036854775808 to 9223372036854775807"},
    {SPEC(ENUM, .values = stances, .value_count = 3), "prnoe", "did you mean 'prone'?"},
    {SPEC(ENUM, .values = stances, .value_count = 3), "3", "p takes 0 to 2, not 3"},
    {SPEC(FLOAT), "1e39", "1e+39 is not from"},
    {SPEC(DOUBLE), "nan", "'nan' is not a number"},
    {SPEC(FLOAT, .precision = 0.1, .max = 1), "1.1", "1.1 is not from 0 to 1"},
    {SPEC(VEC3), "1,2", "'1,2' is not 3 numbers"},
    {SPEC(VEC3), "1,2,3,", "'1,2,3,' is not 3 numbers"},
    {SPEC(NORMAL), "0,0,0", "not zero"},
    {SPEC(STRING, .max_bytes = 2), "éé", "at most 2 bytes"},
    {SPEC(BYTES, .max_bytes = 2), "abc", "not pairs of hex digits"},
    {SPEC(BYTES, .max_bytes = 2), "aabbcc", "at most 2 bytes"},
    {SPEC(ACTOR), "crate", "neither a NetGUID nor 'none'"},
    {SPEC(VEC3), "[1,2,3,4]", "a list of 3 numbers"},
    {SPEC(QUAT), "[1,2,3,null]", "a list of 4 numbers"},
    {POSE, "stance=1", "'stance=1' is not JSON"},
    {POSE, "{\"at\":1,\"at\":2}", "duplicate"},
    {POSE, "[]", "a struct takes an object"},
    {POSE, "{\"stanec\":1}", "unknown field 'stanec'; did you mean 'stance'?"},
    {POSE, "{\"stance\":null}", "stance: type enum takes a string, a number or a bool"},
    {POSE, "{\"marks\":[1]}", "marks: it takes 2 elements (count), not 1"},
    {POSE, "{\"marks\":[1,256]}", "0 to 255, not 256"},
    {POSES, "{}", "an array takes a list"},
    {POSES, "[{},{},{}]", "at most 2 elements (max_count), not 3"},
    {POSES, "[{},{\"at\":[0,9,0]}]", "element 1: at: 9 is not from -8 to 8"},
};
/* clang-format on */

static void expect_line(json_t *json, const char *expected)
{
    char *line = line_of_json(json);
    line[strlen(line) - 1] = '\0';
    cr_expect_str_eq(line, expected, "%s is not %s", line, expected);
    free(line);
    json_decref(json);
}

static const char *oak_alone(const void *context, uint64_t guid)
{
    (void)context;
    return guid == throng_asset_guid("/Game/Oak") ? "/Game/Oak" : NULL;
}

static const struct asset_namer assets = {oak_alone, NULL};

/* Types the example, stores it, and shows what was stored. */
static json_t *type_and_show(const struct throng_property_spec *spec, json_t *given,
                             struct throng_error *error)
{
    struct throng_class *cls = class_create(
        &(struct throng_class_spec){"/C", .properties = spec, .property_count = 1}, error);
    cr_assert(cls, "%s", error->message);
    struct allocation *arena = NULL;
    struct throng_value value;
    uint8_t stored[MAX_CORE_BYTES];
    json_t *shown = NULL;
    if (value_read(cls->properties, given, &arena, &value, error) &&
        value_store(cls->properties, &value, stored, error)) {
        value = value_load(cls->properties, stored);
        shown = value_to_json(spec, &value, &assets);
    }
    arena_free(&arena);
    class_destroy(cls);
    json_decref(given);
    return shown;
}

Test(values, every_type_is_typed_and_shown_and_what_is_shown_can_be_given)
{
    uint64_t types = bit_at(THRONG_TYPE_COLLECTION); /* which has items, and no one value */
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const struct example *example = &examples[i];
        struct throng_error error;
        json_t *shown = type_and_show(&example->spec, json_string(example->typed), &error);
        cr_assert(shown, "%s", error.message);
        expect_line(json_incref(shown), example->shown);
        shown = type_and_show(&example->spec, shown, &error);
        cr_assert(shown, "%s", error.message);
        expect_line(shown, example->shown);
        types |= bit_at(example->spec.type);
    }
    cr_expect_eq(types, low_bits(TYPE_COUNT));
}

Test(values, what_does_not_fit_its_type_is_refused)
{
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct throng_error error = {0};
        cr_expect_null(type_and_show(&mistakes[i].spec, json_string(mistakes[i].typed), &error));
        expect_message(&error, mistakes[i].shown);
    }
}

Test(values, what_json_has_no_number_for_is_still_json)
{
    const struct throng_property_spec spec = SPEC(VEC3);
    struct throng_value value = throng_vec3(NAN, INFINITY, -INFINITY);
    expect_line(value_to_json(&spec, &value, &assets), "[\"nan\",\"inf\",\"-inf\"]");
    value.kind = THRONG_KIND_NONE;
    expect_line(value_to_json(&spec, &value, &assets), "null");
}

Test(values, an_asset_whose_path_has_not_come_is_no_string)
{
    const struct throng_property_spec spec = SPEC(ASSET);
    struct throng_value value = throng_value_of_kind(THRONG_KIND_ASSET);
    value.as.asset = bit_at(62) + 1;
    expect_line(value_to_json(&spec, &value, &assets), "{\"asset\":\"4611686018427387905\"}");
}

static json_t *through_text(json_t *json)
{
    char *line = line_of_json(json);
    json_t *read = json_loads(line, JSON_DECODE_ANY, NULL);
    cr_assert(read, "%s", line);
    free(line);
    json_decref(json);
    return read;
}

Test(values, any_integer_and_any_real_survives_json_exactly)
{
    struct random random = random_from_number(1);
    for (unsigned i = 0; i < 5000; i++) {
        uint64_t bits = random_u64(&random), integer = bits >> i % 64, read;
        json_t *json = through_text(exact_uint(integer));
        cr_assert(admin_read_u64(json, &read) && read == integer);
        json_decref(json);

        double real = ldexp((double)(int64_t)bits, (int)(i % 2000) - 1100);
        json = through_text(exact_real(real));
        cr_assert_eq(json_number_value(json), real);
        json_decref(json);
    }
}

Test(values, a_guess_is_the_nearest_word_and_says_when_that_is_far)
{
    static const char *const cases[][2] = {
        {"/Game/Crat", "did you mean '/Game/Crate'?"},
        {"/game/player", "did you mean '/Game/Player'?"},
        {"Player", "did you mean '/Game/Player'?"},
        {"aye", "the nearest is"},
        {"Crumble", "the nearest is '/Game/Crate'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct guess guess = {.word = cases[i][0]};
        struct throng_error error;
        guess_offer(&guess, "/Game/Crate");
        guess_offer(&guess, "/Game/Player");
        guess_fail(&guess, "class", &error);
        expect_message(&error, cases[i][1]);
    }
}
