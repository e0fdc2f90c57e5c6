/* Storm: arena, with clients that all come at once and keep changing, and with projectiles. */
#include <math.h>

#include "bench/workload/writer.h"

#define JOIN_WITHIN_S 2.0
#define REJOINING_PER_S 0.05
#define CLIENTS_PER_SHOT_PER_S 2
#define SHOT_M_PER_S 50.0

struct scene storm_scene(uint32_t clients)
{
    struct scene scene = arena_scene(clients);
    scene.join_within_s = JOIN_WITHIN_S;
    scene.rejoins_per_s = REJOINING_PER_S * clients;
    scene.shots_per_s = (uint32_t)max_u64(clients / CLIENTS_PER_SHOT_PER_S, 1);
    return scene;
}

void storm_populate(struct simulation *simulation)
{
    arena_populate(simulation);
    writer_add_shot_class(simulation);
}

/* Any player fires, level, the way that it faces. */
static struct shot aim(struct simulation *simulation, uint64_t step)
{
    const struct record *record = simulation->record;
    uint32_t player = dice_below(&simulation->dice, record->scene.players);
    double heading_radians = simulation->walkers[player].heading_radians;
    double stride_cm = SHOT_M_PER_S * CM_PER_M / record->tick_hz;
    return (struct shot){step, *record_pose(record, step, player),
                         (int32_t)lrint(cos(heading_radians) * stride_cm),
                         (int32_t)lrint(sin(heading_radians) * stride_cm)};
}

void storm_step(struct simulation *simulation)
{
    arena_step(simulation);
    const struct shots *shots = &simulation->record->shots;
    uint64_t step = record_committed(simulation->record) + 1;
    uint64_t number = shots_landed(shots, step - 1);
    for (; number < shots_landed(shots, step); number++)
        writer_land_shot(simulation, number);
    for (; number < shots_fired(shots, step - 1); number++)
        writer_move_shot(simulation, number);
    for (; number < shots_fired(shots, step); number++)
        writer_fire_shot(simulation, number, aim(simulation, step));
}
