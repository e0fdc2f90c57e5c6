#include "bench/workload/workload.h"

static const struct workload workloads[] = {
    {"arena", "every player moves every frame, and sees about 100 others", 10000, 30, arena_scene,
     arena_populate, arena_step},
    {"idle", "arena, and for each client 100 more actors that never change", 10000, 30, idle_scene,
     idle_populate, arena_step},
};

const struct workload *workload_at(size_t index)
{
    return index < COUNT_OF(workloads) ? &workloads[index] : NULL;
}
