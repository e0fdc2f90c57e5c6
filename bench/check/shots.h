/*
 * The record's projectiles, or *shots*. They are numbered from 0 as they are fired, at an even rate
 * from the second step on. Each flies straight for a second's steps, and is then destroyed.
 */
#pragma once

#include "bench/workload/pose.h"

struct shot {
    uint64_t step; /* in which it was fired */
    struct pose from;
    int32_t x_cm_per_step, y_cm_per_step;
};

struct shots {
    uint32_t per_s, tick_hz;
    uint32_t capacity;
    struct shot *ring; /* NULL if the scene has none */
};

/* How many have been fired by the end of `step`. */
static inline uint64_t shots_fired(const struct shots *shots, uint64_t step)
{
    return step ? (step - 1) * shots->per_s / shots->tick_hz : 0;
}

/* And how many destroyed. Those in between are in flight. */
static inline uint64_t shots_landed(const struct shots *shots, uint64_t step)
{
    return shots_fired(shots, step - min_u64(step, shots->tick_hz));
}

static inline bool shots_in_flight(const struct shots *shots, uint64_t number, uint64_t step)
{
    return number >= shots_landed(shots, step) && number < shots_fired(shots, step);
}

/* It must be in flight in a step that the record has. */
static inline struct shot *shots_get(const struct shots *shots, uint64_t number)
{
    return &shots->ring[number % shots->capacity];
}

static inline struct pose shot_pose(const struct shot *shot, uint64_t step)
{
    struct pose pose = shot->from;
    pose.x_cm += shot->x_cm_per_step * (int32_t)(step - shot->step);
    pose.y_cm += shot->y_cm_per_step * (int32_t)(step - shot->step);
    return pose;
}

/*
 * A projectile has a pose, and then its number. That is how the checker knows it, since the
 * simulation never learns the NetGUID of one that it destroys before the appliance has answered.
 */
enum {
    SHOT_NUMBER = POSE_PROPERTIES,
    SHOT_PROPERTIES,
};
