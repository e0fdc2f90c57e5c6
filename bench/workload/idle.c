/* Idle: arena, on ground strewn with props. Their number follows the area, as the players' does. */
#include "bench/workload/writer.h"

#define CULL_M 15.0
#define PROPS_PER_CLIENT 100

struct scene idle_scene(uint32_t clients)
{
    struct scene scene = arena_scene(clients);
    scene.props = clients * PROPS_PER_CLIENT;
    scene.prop_cull_m = CULL_M;
    return scene;
}

void idle_populate(struct simulation *simulation)
{
    arena_populate(simulation);
    writer_strew_props(simulation);
}
