/* What a workload's world holds, as the simulation and the checker both know it. */
#pragma once

#include "protocol/base/common.h"

enum {
    CM_PER_M = 100,
    YAW_BITS = 8,
};

#define DEGREES_PER_YAW (360.0 / (1 << YAW_BITS))

/* An actor's whole state, in the steps that it is quantised to. */
struct pose {
    int32_t x_cm, y_cm, z_cm;
    uint8_t yaw, health;
};

/* The properties of every class, which hold a pose. */
enum pose_property {
    POSE_POSITION,
    POSE_YAW,
    POSE_HEALTH,
};

/*
 * Actors are numbered from 0: first the players, then the props, which never change. Client n owns
 * player n and views from it.
 */
struct scene {
    uint32_t players, props;
    double side_m; /* of the square that they are spread over */
    double player_cull_m, prop_cull_m;
    double relevant_timeout_s;
};

static inline uint32_t scene_actors(const struct scene *scene)
{
    return scene->players + scene->props;
}

static inline bool pose_equal(const struct pose *a, const struct pose *b)
{
    return a->x_cm == b->x_cm && a->y_cm == b->y_cm && a->z_cm == b->z_cm && a->yaw == b->yaw &&
           a->health == b->health;
}

static inline bool pose_is_within(const struct pose *a, const struct pose *b, double range_cm)
{
    int64_t x = a->x_cm - b->x_cm, y = a->y_cm - b->y_cm, z = a->z_cm - b->z_cm;
    return (double)(x * x + y * y + z * z) <= range_cm * range_cm;
}
