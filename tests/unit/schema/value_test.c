#include <math.h>

#include "protocol/bounds.h"
#include "protocol/schema/value.h"
#include "tests/unit/schema/fixture.h"

static uint8_t stored[MAX_CORE_BYTES];

static struct throng_value through(const struct property *property, struct throng_value value)
{
    struct throng_error error;
    if (!value_store(property, &value, stored, &error) || !property_holds(property, stored))
        cr_assert_fail("%s", error.message);
    return value_load(property, stored);
}

static double real_through(const struct property *property, double real)
{
    if (property->lanes == 3)
        return through(property, throng_vec3(0, 0, real)).as.vector[2];
    return through(property, throng_real(real)).as.real;
}

static bool store_alike(const struct property *property, struct throng_value a,
                        struct throng_value b)
{
    uint8_t first[sizeof stored];
    through(property, a);
    memcpy(first, stored, sizeof stored);
    through(property, b);
    return property_equal(property, first, stored);
}

static void assert_refused(const struct property *property, struct throng_value value,
                           const char *why)
{
    struct throng_error error;
    uint8_t before[sizeof stored];
    memcpy(before, stored, sizeof stored);
    cr_assert_not(value_store(property, &value, stored, &error), "wanted: %s", why);
    assert_mentions(error.message, why);
    cr_assert_arr_eq(stored, before, sizeof stored);
}

/* Integers ------------------------------------------------------------------------------------ */

Test(value, an_integer_holds_each_limit_and_refuses_a_step_beyond)
{
    for (unsigned i = 0, bits = 8; i < 4; i++, bits *= 2) {
        const struct property *with_sign = PROPERTY(.type = THRONG_TYPE_INT8 + i);
        const struct property *without = PROPERTY(.type = THRONG_TYPE_UINT8 + i);
        int64_t high = (int64_t)low_bits(bits - 1), low = -high - 1;
        cr_assert_eq(through(with_sign, throng_int(0)).as.integer, 0);
        cr_assert_eq(through(with_sign, throng_int(low)).as.integer, low);
        cr_assert_eq(through(with_sign, throng_int(high)).as.integer, high);
        cr_assert_eq(through(without, throng_int(0)).as.natural, 0);
        cr_assert_eq(through(without, throng_uint(low_bits(bits))).as.natural, low_bits(bits));
        assert_refused(with_sign, throng_uint((uint64_t)high + 1), "p0 takes -");
        assert_refused(without, throng_int(-1), "not -1");
        if (bits < 64) {
            assert_refused(with_sign, throng_int(low - 1), "p0 takes -");
            assert_refused(without, throng_uint(bit_at(bits)), "p0 takes 0 to");
        }
    }
}

Test(value, an_integers_range_narrows_it_and_is_named_in_a_refusal)
{
    const struct property *property = PROPERTY(.type = THRONG_TYPE_INT64, .min = -300, .max = -100);
    cr_assert_eq(property->size, 1);
    cr_assert_eq(through(property, throng_int(-300)).as.integer, -300);
    cr_assert_eq(through(property, throng_int(-100)).as.integer, -100);
    assert_refused(property, throng_int(-99), "p0 takes -300 to -100, not -99");
    assert_refused(property, throng_int(INT64_MIN), "not -9223372036854775808");
}

Test(value, an_enum_takes_a_number_or_a_name)
{
    const struct property *property =
        PROPERTY(.type = THRONG_TYPE_ENUM, .values = (const char *[]){"red", "green"},
                 .value_count = 2);
    cr_assert_eq(through(property, throng_string("green")).as.integer, 1);
    cr_assert_eq(through(property, throng_int(0)).as.integer, 0);
    assert_refused(property, throng_int(2), "takes 0 to 1");
    assert_refused(property, throng_string("gree"), "has no value 'gree'");
    assert_refused(property, throng_string(""), "has no value ''");
}

/* Reals --------------------------------------------------------------------------------------- */

static const enum throng_type real_types[] = {THRONG_TYPE_FLOAT, THRONG_TYPE_DOUBLE,
                                              THRONG_TYPE_VEC3};

Test(value, a_quantised_real_is_exact_at_zero_and_clamps_at_its_limits)
{
    for (size_t i = 0; i < COUNT_OF(real_types); i++) {
        const struct property *property =
            PROPERTY(.type = real_types[i], .precision = 0.01, .min = -1.28, .max = 1.27);
        const double cases[][2] = {
            {0, 0},       {-0.0, 0},      {0.07, 0.07},  {1.27, 1.27},     {-1.28, -1.28},
            {1.28, 1.27}, {-1.29, -1.28}, {1e300, 1.27}, {INFINITY, 1.27}, {-INFINITY, -1.28},
        };
        for (size_t k = 0; k < COUNT_OF(cases); k++)
            cr_assert_eq(real_through(property, cases[k][0]), cases[k][1], "%g", cases[k][0]);
        cr_assert_not(signbit(real_through(property, -0.0)));
        assert_refused(property, property->lanes == 3 ? throng_vec3(1, 1, NAN) : throng_real(NAN),
                       "p0 cannot be NaN");
    }
}

Test(value, a_quantised_real_without_a_range_does_not_wrap)
{
    for (size_t i = 0; i < COUNT_OF(real_types); i++) {
        const struct property *property = PROPERTY(.type = real_types[i], .precision = 1);
        double limit = real_types[i] == THRONG_TYPE_DOUBLE ? 0x1p53 : 0x1p31;
        cr_assert_eq(real_through(property, limit - 1), limit - 1);
        cr_assert_eq(real_through(property, limit), limit - 1);
        cr_assert_eq(real_through(property, INFINITY), limit - 1);
        cr_assert_eq(real_through(property, -limit), -limit);
        cr_assert_eq(real_through(property, -INFINITY), -limit);
    }
}

Test(value, a_creep_of_a_tenth_of_a_step_arrives_within_half_a_step)
{
    const double steps[] = {1e-6, 0.01, 0.3, 1, 7};
    for (size_t i = 0; i < COUNT_OF(real_types) * COUNT_OF(steps); i++) {
        double step = steps[i % COUNT_OF(steps)], worst = 0;
        const struct property *property =
            PROPERTY(.type = real_types[i / COUNT_OF(steps)], .precision = step);
        for (int tenths = -1000; tenths <= 1000; tenths++)
            worst = fmax(worst,
                         fabs(real_through(property, tenths * step / 10) / step - tenths / 10.0));
        cr_assert_leq(worst, 0.5 + 1e-9, "with steps of %g", step);
    }
}

Test(value, an_exact_real_keeps_every_bit_and_has_one_nan)
{
    for (size_t i = 0; i < COUNT_OF(real_types); i++) {
        const struct property *property = PROPERTY(.type = real_types[i]);
        cr_assert_eq(real_through(property, 0.1), i == 1 ? 0.1 : 0.1F);
        cr_assert_eq(real_through(property, -INFINITY), -INFINITY);
        cr_assert(signbit(real_through(property, -0.0)));
        cr_assert(isnan(real_through(property, NAN)));
    }
    const struct property *property = PROPERTY(.type = THRONG_TYPE_DOUBLE);
    cr_assert(store_alike(property, throng_real(NAN), throng_real(-nan("7"))));
    cr_assert_eq(through(property, throng_int(-3)).as.real, -3);
    cr_assert_eq(through(property, throng_uint(UINT64_MAX)).as.real, 0x1p64);
}

/* Directions ---------------------------------------------------------------------------------- */

Test(value, an_angle_is_exact_at_right_angles_and_within_half_a_step_elsewhere)
{
    for (uint32_t bits = 2; bits <= 32; bits += 3) {
        const struct property *property = PROPERTY(.type = THRONG_TYPE_ANGLE, .bits = bits);
        for (int quarters = -8; quarters <= 8; quarters++)
            cr_assert_eq(real_through(property, 90 * quarters), 90 * ((quarters + 8) % 4));
        cr_assert_eq(real_through(property, 360e9 + 90), 90);
        cr_assert_eq(real_through(property, -0.0), 0);

        double step = ldexp(360, -(int)bits), worst = 0;
        for (int tenths = -100; tenths <= 100; tenths++) {
            double degrees = tenths * step / 10;
            worst = fmax(worst, fabs(remainder(real_through(property, degrees) - degrees, 360)));
        }
        cr_assert_leq(worst, step * 0.5001);
        assert_refused(property, throng_real(NAN), "must be finite");
        assert_refused(property, throng_real(INFINITY), "must be finite");
    }
}

/* Between two directions of any length, as a chord of the unit sphere. */
static double chord(const struct throng_value *a, const struct throng_value *b)
{
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < 4; i++) {
        ab += a->as.vector[i] * b->as.vector[i];
        aa += a->as.vector[i] * a->as.vector[i];
        bb += b->as.vector[i] * b->as.vector[i];
    }
    return sqrt(fmax(0, 2 - 2 * (a->kind == THRONG_KIND_QUAT ? fabs(ab) : ab) / sqrt(aa * bb)));
}

Test(value, a_direction_is_exact_on_each_axis_and_close_elsewhere)
{
    struct random random = random_from_number(3);
    for (uint32_t i = 0; i < 8; i++) {
        bool quat = i % 2;
        const struct property *property =
            PROPERTY(.type = quat ? THRONG_TYPE_QUAT : THRONG_TYPE_NORMAL, .bits = 8 + i / 2 * 4);
        struct throng_value zero = throng_value_of_kind(type_kind(property->spec->type));
        for (size_t axis = 0; axis < 2 * (3UL + quat); axis++) {
            struct throng_value value = zero;
            value.as.vector[axis / 2] = axis % 2 ? -5 : 5;
            cr_assert_eq(through(property, value).as.vector[axis / 2], axis % 2 && !quat ? -1 : 1);
        }
        double worst = 0;
        for (int round = 0; round < 2000; round++) {
            struct throng_value value = zero;
            for (size_t axis = 0; axis < 3UL + quat; axis++)
                value.as.vector[axis] = any_unit(&random);
            struct throng_value back = through(property, value);
            worst = fmax(worst, chord(&value, &back));
        }
        /* Half a step in each stored component, as the projection stretches it. */
        cr_assert_leq(worst, ldexp(4.5, -(int)property->spec->bits), "case %u: %g", i, worst);

        assert_refused(property, zero, "must be finite and not zero");
        zero.as.vector[1] = NAN;
        assert_refused(property, zero, "must be finite and not zero");
        zero.as.vector[1] = INFINITY;
        assert_refused(property, zero, "must be finite and not zero");
    }
}

Test(value, a_quaternion_and_its_negation_are_one_value)
{
    const struct property *property = PROPERTY(.type = THRONG_TYPE_QUAT);
    const double cases[][4] = {{0, 0, 0, 1}, {1, 0, 0, 1}, {1, -1, 1, -1}, {0.1, -0.9, 0.3, 0.2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double *q = cases[i];
        cr_assert(store_alike(property, throng_quat(q[0], q[1], q[2], q[3]),
                              throng_quat(-q[0], -q[1], -q[2], -q[3])));
    }
}

/* The rest ------------------------------------------------------------------------------------ */

Test(value, a_string_is_utf8_within_its_limit_and_bytes_are_anything)
{
    const struct property *string = PROPERTY(.type = THRONG_TYPE_STRING, .max_bytes = 4);
    const struct property *bytes = PROPERTY(.type = THRONG_TYPE_BYTES, .max_bytes = 256);
    struct throng_value back = through(string, throng_string("a€"));
    cr_assert(back.as.span.size == 4 && memcmp(back.as.span.data, "a€", 4) == 0);
    cr_assert_not(store_alike(string, throng_string("ab"), throng_string("a")));
    assert_refused(string, throng_string("ab€"), "at most 4 bytes (max_bytes), not 5");
    assert_refused(string, throng_string("\xff"), "UTF-8");

    uint8_t data[257] = {0xff, 0, 0xfe};
    back = through(bytes, throng_bytes(data, 256));
    cr_assert(back.as.span.size == 256 && memcmp(back.as.span.data, data, 256) == 0);
    cr_assert_eq(through(bytes, throng_bytes(NULL, 0)).as.span.size, 0);
    assert_refused(bytes, throng_bytes(data, 257), "at most 256 bytes");
}

Test(value, one_of_the_wrong_kind_is_refused_with_both_kinds_named)
{
    const struct property *flag = PROPERTY(.type = THRONG_TYPE_BOOL);
    const struct property *actor = PROPERTY(.type = THRONG_TYPE_ACTOR);
    cr_assert(through(flag, throng_bool(true)).as.boolean);
    cr_assert_eq(through(actor, throng_reference(UINT64_MAX)).as.actor, UINT64_MAX);
    assert_refused(flag, throng_int(1), "p0 takes a bool, not an integer");
    assert_refused(actor, throng_value_of_kind(99), "p0 takes an actor, not nothing");
    assert_refused(PROPERTY(.type = THRONG_TYPE_INT8), throng_real(1), "not a real");
}

Test(value, a_default_is_zero_or_the_nearest_value_to_it)
{
    const struct throng_property_spec specs[] = {
        {.type = THRONG_TYPE_INT32},
        {.type = THRONG_TYPE_UINT8, .min = 3, .max = 9},
        {.type = THRONG_TYPE_FLOAT, .precision = 0.5, .min = -9, .max = -2},
        {.type = THRONG_TYPE_NORMAL},
        {.type = THRONG_TYPE_QUAT},
    };
    const struct throng_class *cls = class_of(specs, COUNT_OF(specs));
    struct throng_value values[COUNT_OF(specs)];
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        values[i] = value_load(&cls->properties[i], cls->defaults + cls->properties[i].offset);
    cr_assert_eq(values[0].as.integer, 0);
    cr_assert_eq(values[1].as.natural, 3);
    cr_assert_eq(values[2].as.real, -2);
    cr_assert_eq(values[3].as.vector[2], 1);
    cr_assert_eq(values[4].as.vector[3], 1);
}
