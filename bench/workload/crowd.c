/* Crowd: arena's players in one small square, far more of them than a client's budget can carry. */
#include "bench/workload/writer.h"

#define SIDE_M 100.0 /* its diagonal is within arena's cull distance */

enum {
    NEAREST = 40,
    RATE_BITS_PER_S = 256000,
};

struct scene crowd_scene(uint32_t clients)
{
    struct scene scene = arena_scene(clients);
    scene.side_m = SIDE_M;
    scene.nearest = NEAREST;
    scene.rate_bytes_per_s = RATE_BITS_PER_S / 8;
    scene.crowd_channels_per_connection = clients;
    return scene;
}

void crowd_populate(struct simulation *simulation)
{
    arena_populate(simulation);
    writer_set_rates(simulation, simulation->record->scene.rate_bytes_per_s);
}
