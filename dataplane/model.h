/* The constants of the replication model. Control and the shards each get a copy at start. */
#pragma once

#include "protocol/base/common.h"
#include "protocol/traits.h"

/* X(name, default, min, max, meaning). Lengths are metres. */
#define MODEL_SETTINGS(X)                                                                          \
    X(tick_hz, 30, 1, 1000, "most passes a second over the connections")                           \
    X(units_per_metre, 1, 1e-3, 1e6, "the game's unit of length: 100 for Unreal")                  \
    X(rate_bytes_per_s, 100000, LOWEST_RATE_BYTES_PER_S, HIGHEST_RATE_BYTES_PER_S,                 \
      "each connection's budget, in bytes on the wire")                                            \
    X(initial_bytes_per_s, 12000, LOWEST_RATE_BYTES_PER_S, HIGHEST_RATE_BYTES_PER_S,               \
      "what a path is taken to carry until it shows more")                                         \
    X(idle_credit_ticks, 2, 1, 100, "how much unspent budget a connection keeps")                  \
    X(client_ticks_per_s, 0, 0, 1e9, "the throttle: connections served a second, or 0 for all")    \
    X(calls_per_s, 200, 1, 1e6, "RPCs from one client: more wait if reliable, or are dropped")     \
    X(queue_delay_s, 0.05, 0.005, 3600, "a connection slows down when its path queues for longer") \
    X(loss_tolerance, 0.2, 0.01, 1, "or loses more than this part of its packets")                 \
    X(egress_bits_per_s, 0, 0, 1e13, "the most that all shards send, or 0 for egress_share")       \
    X(egress_share, 0.9, 0.01, 1, "of the link's speed, where the device knows it")                \
    X(bulk_share, 0.25, 0.01, 0.9, "of a budget that is short, what bulk values get")              \
    X(silence_s, 1.5, 0.2, 3600, "a connection unheard for this long gets no state")               \
    X(cull_distance_m, 150, 1e-3, 1e6, "for a class that gives none")                              \
    X(relevant_timeout_s, 5, 0, 3600, "for a class that gives none")                               \
    X(notice_s, 0.15, 0, 1, "how late an actor that walks into range may be noticed")              \
    X(teleport_m, 10, 0, 1e6, "a longer step is noticed at once")                                  \
    X(spawn_wait_s, 1, 0, 3600, "how long an actor without a channel counts as having waited")     \
    X(target_weight, 4, 1e-3, 1e3, "priority of the view target")                                  \
    X(behind_far_m, 20, 0, 1e6, "behind the viewer and beyond this is far")                        \
    X(behind_far_weight, 0.2, 1e-3, 1e3, "priority there")                                         \
    X(behind_near_m, 5, 0, 1e6, "behind the viewer and beyond this is near")                       \
    X(behind_near_weight, 0.4, 1e-3, 1e3, "priority there")                                        \
    X(sight_m, 80, 0, 1e6, "in front, nearer than this and within sight_degrees is in sight")      \
    X(sight_degrees, 45, 0, 90, "from the view's direction")                                       \
    X(sight_weight, 2, 1e-3, 1e3, "priority in sight")                                             \
    X(ahead_far_m, 31.62, 0, 1e6, "in front, out of sight and beyond this is far")                 \
    X(ahead_far_weight, 0.4, 1e-3, 1e3, "priority there")                                          \
    X(nearest_weight, 3.5, 1, 1e6, "the rest may wait so many times as long as the nearest")       \
    X(adaptive_idle_s, 2, 0, 3600, "an adaptive actor keeps its rate this long without a change")  \
    X(adaptive_slide_s, 5, 1e-3, 3600, "and then takes this long to reach min_update_hz")          \
    X(min_update_hz, 2, 1e-3, 1000, "for an adaptive class that gives none")

/*
 * What the world is built by: the tick, which feeds and shards are told once; the grids and their
 * alerts; and the defaults that a class takes when it is added. The rest is read as it is needed.
 */
/* clang-format off */
#define BUILT_IN_SETTINGS(X, with) \
    X(tick_hz, with)               \
    X(units_per_metre, with)       \
    X(teleport_m, with)            \
    X(cull_distance_m, with)       \
    X(relevant_timeout_s, with)    \
    X(min_update_hz, with)
/* clang-format on */

struct model {
#define X(name, ...) double name;
    MODEL_SETTINGS(X)
#undef X
    bool lan;             /* doubles the throttle's rate */
    bool await_admission; /* a client gets nothing until a source admits it */
};

static inline struct model model_defaults(void)
{
#define X(name, value, ...) .name = (value),
    return (struct model){MODEL_SETTINGS(X)};
#undef X
}

static inline uint64_t model_tick_us(const struct model *model)
{
    return (uint64_t)(US_PER_S / model->tick_hz);
}
