/* The commands that show what the appliance is doing. */
#pragma once

#include "protocol/base/common.h"

#define FIGURE_COMMANDS(DAEMON, LOCAL, BOTH)     \
    DAEMON(STATUS, status)                       \
    BOTH(HEALTH, health)                         \
    BOTH(METRICS, metrics)                       \
    DAEMON(CLUSTER, cluster)                     \
    DAEMON(SIMULATION_LIST, simulation_list)     \
    DAEMON(SIMULATION_FORGET, simulation_forget) \
    DAEMON(SHARD_LIST, shard_list)               \
    DAEMON(DROP_LIST, drop_list)                 \
    DAEMON(COUNTER_LIST, counter_list)           \
    DAEMON(CLASS_LIST, class_list)               \
    DAEMON(CLASS_SHOW, class_show)               \
    DAEMON(ACTOR_LIST, actor_list)               \
    DAEMON(ACTOR_SHOW, actor_show)               \
    DAEMON(ACTOR_GET, actor_get)

struct figure_arguments {
    bool all;
    bool at_once;     /* do not wait for rates */
    bool frame_times; /* for throng-bench: see struct seat */
    const char *property, *simulation;
    double radius;
    uint32_t limit; /* 0: none */
};
