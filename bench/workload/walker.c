#include "bench/workload/walker.h"

#include <math.h>

#define SPEED_M_PER_S 5.0
#define DRIFT_RADIANS 0.4 /* the width of a frame's turn, left and right together */
#define HURT_CHANCE 0.01
#define HILL_HEIGHT_M 10.0f
#define HILL_M_PER_RADIAN 100.0f

struct walker walker_place(struct dice *dice, double side_m)
{
    struct walker walker = {.health = UINT8_MAX};
    walker.x_m = dice_unit(dice) * side_m;
    walker.y_m = dice_unit(dice) * side_m;
    walker.heading_radians = dice_unit(dice) * 2 * M_PI;
    return walker;
}

void walker_step(struct walker *walker, struct dice *dice, double side_m, double tick_s)
{
    float stride_m = SPEED_M_PER_S * tick_s;
    walker->heading_radians += (dice_unit(dice) - 0.5) * DRIFT_RADIANS;
    walker->x_m += cosf(walker->heading_radians) * stride_m;
    walker->y_m += sinf(walker->heading_radians) * stride_m;
    if (walker->x_m < 0 || walker->x_m > side_m || walker->y_m < 0 || walker->y_m > side_m)
        walker->heading_radians += M_PI;
    walker->health -= dice_unit(dice) < HURT_CHANCE;
}

struct pose walker_pose(const struct walker *walker)
{
    float z_m = HILL_HEIGHT_M * sinf(walker->x_m / HILL_M_PER_RADIAN) *
                cosf(walker->y_m / HILL_M_PER_RADIAN);
    return (struct pose){
        .x_cm = (int32_t)(walker->x_m * CM_PER_M),
        .y_cm = (int32_t)(walker->y_m * CM_PER_M),
        .z_cm = (int32_t)(z_m * CM_PER_M),
        .yaw = (uint8_t)(int64_t)(walker->heading_radians * ((1 << YAW_BITS) / (2 * M_PI))),
        .health = walker->health,
    };
}
