/* Idle: arena, on ground strewn with props. Their number follows the area, as the players' does. */
#include "bench/workload/simulation.h"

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
    const struct scene *scene = &simulation->record->scene;
    const struct throng_class *cls =
        simulation_add_class(simulation, "/Bench/Prop", scene->prop_cull_m);
    struct dice dice = dice_from_seed(simulation->config.seed, DICE_PROPS);
    for (uint32_t prop = scene->players; prop < scene_actors(scene); prop++) {
        struct walker place = walker_place(&dice, scene->side_m);
        simulation_spawn(simulation, prop, cls, walker_pose(&place));
    }
}
