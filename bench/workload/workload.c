#include "bench/workload/workload.h"

#include "protocol/bounds.h"

enum {
    /* Each keeps a copy of a level that grows with their number. */
    MOST_ISLAND_CLIENTS = 200,
    MOST_CROWD_CLIENTS = 20000, /* each has a channel for every other */
};

static const struct workload workloads[] = {
    {"arena", "every player moves every frame, and sees about 100 others", 10000, 30,
     MAX_CONNECTIONS, arena_scene, arena_populate, arena_step},
    {"idle", "arena, and for each client 100 more actors that never change", 10000, 30,
     MAX_CONNECTIONS, idle_scene, idle_populate, arena_step},
    {"island", "a battle royale: a level, three update rates, inventories, RPCs and inputs", 100,
     30, MOST_ISLAND_CLIENTS, island_scene, island_populate, island_step},
    {"storm", "live: arena, with a rush to connect, clients that rejoin, and projectiles", 10000,
     15, MAX_CONNECTIONS, storm_scene, storm_populate, storm_step},
    {"crowd", "all in one view of 100 m, the 40 nearest first, at 256 kbit/s a client", 2000, 30,
     MOST_CROWD_CLIENTS, crowd_scene, crowd_populate, arena_step},
};

const struct workload *workload_at(size_t index)
{
    return index < COUNT_OF(workloads) ? &workloads[index] : NULL;
}
