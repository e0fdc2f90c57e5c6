#include "control/admin/values.h"

#include <math.h>

#include "control/admin/client.h"
#include "control/admin/json.h"
#include "control/admin/words.h"
#include "protocol/base/random.h"
#include "protocol/bounds.h"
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
};

static const struct example mistakes[] = {
    {SPEC(BOOL), "2", "p: '2' is neither true nor false"},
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

Test(values, every_type_is_typed_and_shown)
{
    uint64_t types = 0;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct throng_property_spec spec = examples[i].spec;
        struct property property;
        struct throng_error error;
        uint8_t stored[MAX_CORE_BYTES];
        cr_assert(property_init(&property, &spec, NULL));
        cr_assert(value_store_text(&property, examples[i].typed, stored, &error), "%s",
                  error.message);
        struct throng_value value = value_load(&property, stored);
        expect_line(value_to_json(&spec, &value), examples[i].shown);
        types |= bit_at(spec.type);
    }
    cr_expect_eq(types, low_bits(TYPE_COUNT));
}

Test(values, what_does_not_fit_its_type_is_refused)
{
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct throng_property_spec spec = mistakes[i].spec;
        struct property property;
        struct throng_error error = {0};
        uint8_t stored[MAX_CORE_BYTES];
        cr_assert(property_init(&property, &spec, NULL));
        cr_expect_not(value_store_text(&property, mistakes[i].typed, stored, &error));
        expect_message(&error, mistakes[i].shown);
    }
}

Test(values, what_json_has_no_number_for_is_still_json)
{
    const struct throng_property_spec spec = SPEC(VEC3);
    struct throng_value value = throng_vec3(NAN, INFINITY, -INFINITY);
    expect_line(value_to_json(&spec, &value), "[\"nan\",\"inf\",\"-inf\"]");
    value.kind = THRONG_KIND_NONE;
    expect_line(value_to_json(&spec, &value), "null");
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
