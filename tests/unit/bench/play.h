/* Plays a workload with nothing to carry the feed, for tests that read only the record. */
#pragma once

#include "bench/workload/simulation.h"
#include "tests/criterion.h"

static inline uint64_t no_time(void *context)
{
    (void)context;
    return 0;
}

static inline struct record *play_workload(const struct workload *workload, uint32_t clients,
                                           uint64_t seed, uint32_t tick_hz, uint64_t steps)
{
    struct scene scene = workload->scene(clients);
    struct record *record = record_create(&scene, tick_hz);
    struct simulation_config config = {workload, seed, tick_hz, .clock_us = no_time};
    struct throng_error error;
    struct simulation *simulation = simulation_create(&config, record, &error);
    cr_assert_not_null(simulation, "%s", error.message);
    while (record_committed(record) < steps)
        cr_assert(simulation_step(simulation, &error), "%s", error.message);
    simulation_destroy(simulation);
    return record;
}
