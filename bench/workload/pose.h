/* The pose: what every actor of every workload has, and the properties that hold it. */
#pragma once

#include <throng/types.h>

#include "protocol/base/common.h"

enum {
    CM_PER_M = 100,
    YAW_BITS = 8,
};

/* In the steps that it is quantised to. */
struct pose {
    int32_t x_cm, y_cm, z_cm;
    uint8_t yaw, health;
};

/* The first properties of every class. */
enum pose_property {
    POSE_POSITION,
    POSE_YAW,
    POSE_HEALTH,
    POSE_PROPERTIES,
};

#define DEGREES_PER_YAW (360.0 / (1 << YAW_BITS))

extern const struct throng_property_spec pose_properties[POSE_PROPERTIES];

static inline struct throng_value pose_value(const struct pose *pose, enum pose_property property)
{
    if (property == POSE_POSITION)
        return throng_vec3((double)pose->x_cm / CM_PER_M, (double)pose->y_cm / CM_PER_M,
                           (double)pose->z_cm / CM_PER_M);
    return property == POSE_YAW ? throng_real(pose->yaw * DEGREES_PER_YAW)
                                : throng_uint(pose->health);
}

static inline bool pose_equal(const struct pose *a, const struct pose *b)
{
    return a->x_cm == b->x_cm && a->y_cm == b->y_cm && a->z_cm == b->z_cm && a->yaw == b->yaw &&
           a->health == b->health;
}

static inline int64_t pose_distance_squared(const struct pose *a, const struct pose *b)
{
    int64_t x = a->x_cm - b->x_cm, y = a->y_cm - b->y_cm, z = a->z_cm - b->z_cm;
    return x * x + y * y + z * z;
}

static inline bool pose_is_within(const struct pose *a, const struct pose *b, double range_cm)
{
    return (double)pose_distance_squared(a, b) <= range_cm * range_cm;
}

/* Seen from above. It is the cheap first test, where every pose is looked at. */
static inline bool pose_is_in_square(const struct pose *pose, const struct pose *centre,
                                     uint32_t reach_cm)
{
    uint32_t x = (uint32_t)pose->x_cm - ((uint32_t)centre->x_cm - reach_cm);
    uint32_t y = (uint32_t)pose->y_cm - ((uint32_t)centre->y_cm - reach_cm);
    return (x > y ? x : y) <= 2 * reach_cm;
}
