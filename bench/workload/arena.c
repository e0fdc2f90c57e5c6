/* Arena: each client owns one player and views from it, and every player moves every frame. */
#include <math.h>

#include "bench/workload/writer.h"

#define CULL_M 150.0
#define PLAYERS_IN_RANGE 100

struct scene arena_scene(uint32_t clients)
{
    return (struct scene){
        .players = clients,
        .side_m = sqrt(M_PI * CULL_M * CULL_M * clients / PLAYERS_IN_RANGE),
        .mover_cull_m = CULL_M,
        .relevant_timeout_s = 1,
    };
}

void arena_populate(struct simulation *simulation)
{
    const struct throng_class *cls = writer_add_player_class(simulation);
    for (uint32_t player = 0; player < simulation->record->scene.players; player++)
        writer_spawn_walker(simulation, player, cls);
}

void arena_step(struct simulation *simulation)
{
    const struct scene *scene = &simulation->record->scene;
    double tick_s = 1.0 / simulation->config.tick_hz;
    for (uint32_t player = 0; player < scene->players; player++) {
        walker_step(&simulation->walkers[player], &simulation->dice, scene->side_m, tick_s);
        writer_move(simulation, player, walker_pose(&simulation->walkers[player]));
    }
}
