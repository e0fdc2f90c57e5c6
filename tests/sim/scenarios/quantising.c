/* Faults that other replication systems shipped: numbers at the edges of their encodings. */
#include <math.h>

#include "tests/sim/rig/rules.h"

enum {
    RANGED,
    POINT,
    EXACT,
    TURN,
    ROTATION,
    SMALL,
};

static const struct throng_property_spec properties[] = {
    [RANGED] = {"ranged", THRONG_TYPE_FLOAT, .precision = 0.01, .min = -1.28, .max = 1.27},
    [POINT] = {"point", THRONG_TYPE_VEC3, .precision = 1},
    [EXACT] = {"exact", .type = THRONG_TYPE_DOUBLE},
    [TURN] = {"turn", THRONG_TYPE_ANGLE, .bits = 8},
    [ROTATION] = {"rotation", .type = THRONG_TYPE_QUAT},
    [SMALL] = {"small", .type = THRONG_TYPE_INT8},
};

static throng_actor actor;

/* What Ann has, a frame after the write. */
static struct throng_value through(int property, struct throng_value value)
{
    game_set(rig, actor, property, value);
    rig_frame(rig);
    return throng_replica_get(game_replica(ann, actor), property);
}

static double real_through(int property, double real)
{
    return through(property, throng_real(real)).as.real;
}

static void expect_no_news(int property, struct throng_value value)
{
    uint64_t before = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
    for (int i = 0; i < 10; i++)
        through(property, value);
    cr_assert_eq(rig_counter(rig, COUNTER_PAYLOAD_BYTES), before, "property %d", property);
}

static void expect_refusal(int property, struct throng_value value)
{
    cr_assert_neq(throng_server_set(rig->server, actor, property, value), THRONG_OK);
    cr_assert(strstr(throng_server_error(rig->server), properties[property].name));
}

static void zeros_and_limits(void)
{
    const double cases[][2] = {
        {1.27, 1.27},   {0, 0},       {-1.28, -1.28},     {-0.0, 0},        {1.28, 1.27},
        {-1.29, -1.28}, {0.07, 0.07}, {-INFINITY, -1.28}, {INFINITY, 1.27}, {0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_eq(real_through(RANGED, cases[i][0]), cases[i][1], "%g", cases[i][0]);
    expect_no_news(RANGED, throng_real(-0.0));

    /* Without a range there are 2^32 steps, and an integer is refused beyond its own. */
    const double far[][2] = {{0x1p31 - 1, 0x1p31 - 1},
                             {-0x1p31, -0x1p31},
                             {0x1p31, 0x1p31 - 1},
                             {-0x1p31 - 1, -0x1p31},
                             {INFINITY, 0x1p31 - 1}};
    for (size_t i = 0; i < COUNT_OF(far); i++)
        cr_assert_eq(through(POINT, throng_vec3(0, far[i][0], 0)).as.vector[1], far[i][1]);
    cr_assert_eq(through(SMALL, throng_int(127)).as.integer, 127);
    cr_assert_eq(through(SMALL, throng_int(-128)).as.integer, -128);
    expect_refusal(SMALL, throng_int(128));
    expect_refusal(SMALL, throng_int(-129));
}

static void angles_and_rotations(void)
{
    for (int quarters = -4; quarters <= 5; quarters++)
        cr_assert_eq(real_through(TURN, 90 * quarters), 90 * ((quarters + 4) % 4));

    /* A right angle about Z, to 12 bits. */
    struct throng_value seen = through(ROTATION, throng_quat(0, 0, M_SQRT1_2, M_SQRT1_2));
    cr_assert(seen.as.vector[0] == 0 && seen.as.vector[1] == 0);
    cr_assert_float_eq(seen.as.vector[2] * seen.as.vector[3], 0.5, 0x1p-12);
    expect_no_news(ROTATION, throng_quat(0, 0, -M_SQRT1_2, -M_SQRT1_2));
}

static void what_is_no_number(void)
{
    expect_refusal(RANGED, throng_real(NAN));
    expect_refusal(POINT, throng_vec3(0, 0, NAN));
    expect_refusal(TURN, throng_real(INFINITY));
    expect_refusal(ROTATION, throng_quat(NAN, 0, 0, 1));
    cr_assert(signbit(real_through(EXACT, -0.0)));
    cr_assert_eq(real_through(EXACT, INFINITY), INFINITY);
    cr_assert(isnan(real_through(EXACT, NAN)));
    expect_no_news(EXACT, throng_real(NAN));
    expect_no_news(EXACT, throng_real(-nan("7")));
}

/* Through zero, and for the angle through the wrap from 360 degrees. */
static void creep(int property, double step)
{
    real_through(property, -5 * step);
    uint32_t before = ann->event_count;
    for (int tenths = -49; tenths <= 50; tenths++) {
        double error = real_through(property, tenths * step / 10) - tenths * step / 10;
        cr_assert_leq(fabs(remainder(error, 360)), step * 0.5001, "at %d tenths", tenths);
    }
    cr_assert_eq(ann->event_count - before, 10);
}

Test(scenarios_of_values, quantising, .init = rules_start, .fini = rules_stop)
{
    struct throng_class_spec spec = {
        .always_relevant = true, .properties = properties, .property_count = COUNT_OF(properties)};
    actor = throng_server_spawn(rig->server, game_class(rig, spec), THRONG_NO_CLIENT);
    game_frames(rig, 2);
    zeros_and_limits();
    angles_and_rotations();
    what_is_no_number();
    creep(RANGED, 0.01);
    creep(TURN, 360.0 / 256);
    expect_traffic_to_stop();
}
