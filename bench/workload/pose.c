#include "bench/workload/pose.h"

const struct throng_property_spec pose_properties[POSE_PROPERTIES] = {
    [POSE_POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION,
                       .precision = 1.0 / CM_PER_M},
    [POSE_YAW] = {"yaw", THRONG_TYPE_ANGLE, .role = THRONG_ROLE_FACING, .bits = YAW_BITS},
    [POSE_HEALTH] = {.name = "health", .type = THRONG_TYPE_UINT8},
};
