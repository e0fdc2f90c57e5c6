/* Island: a battle royale. Few of its actors are players, and most are dormant parts of the map. */
#include <math.h>

#include "bench/workload/writer.h"

/* For each client, so that 100 have 2 km² and 50,000 actors. */
#define AREA_M2 20000.0
#define MOVERS 25
#define PROPS 475
#define PROP_CHANGES_PER_S 0.5

/* The model's defaults. */
#define CULL_M 150.0
#define RELEVANT_TIMEOUT_S 5.0

enum {
    INPUT_BYTES = 32,
    CALLS_PER_S = 2,
    CHANNELS = 3072, /* some 1,800 actors are in range, and a tenth more linger */
};

struct scene island_scene(uint32_t clients)
{
    /* The players are among the fastest third. */
    uint32_t movers = clients * MOVERS, third = movers / 3;
    return (struct scene){
        .players = clients,
        .props = clients * PROPS,
        .side_m = sqrt(clients * AREA_M2),
        .mover_cull_m = CULL_M,
        .prop_cull_m = CULL_M,
        .relevant_timeout_s = RELEVANT_TIMEOUT_S,
        .herds = {{"/Bench/Vehicle", movers - 2 * third - clients, 30},
                  {"/Bench/Creature", third, 10},
                  {"/Bench/Loot", third, 2}},
        .equipped = true,
        .placed = true,
        .prop_changes_per_s = clients * PROP_CHANGES_PER_S,
        .input_bytes = INPUT_BYTES,
        .calls_per_s = CALLS_PER_S,
        .channels_per_connection = CHANNELS,
    };
}

void island_populate(struct simulation *simulation)
{
    const struct scene *scene = &simulation->record->scene;
    arena_populate(simulation);
    for (uint32_t player = 0; player < scene->players; player++) {
        struct kit kit = kit_make(&simulation->dice);
        writer_equip(simulation, player, &kit);
    }
    uint32_t actor = scene->players;
    for (const struct herd *herd = scene->herds; herd < scene->herds + MAX_HERDS; herd++) {
        const struct throng_class *cls = writer_add_herd_class(simulation, herd);
        for (uint32_t end = actor + herd->count; actor < end; actor++)
            writer_spawn_walker(simulation, actor, cls);
    }
    writer_strew_props(simulation);
}

static void step_player(struct simulation *simulation, uint32_t player)
{
    const struct record *record = simulation->record;
    uint64_t step = record_committed(record);
    double tick_s = 1.0 / record->tick_hz;
    walker_step(&simulation->walkers[player], &simulation->dice, record->scene.side_m, tick_s);
    struct pose pose = walker_pose(&simulation->walkers[player]);
    /* Yaw is one of the eight properties that change in every frame, however slight the turn. */
    pose.yaw += pose.yaw == record_pose(record, step, player)->yaw;
    writer_move(simulation, player, pose);

    struct kit kit = *record_kit(record, step, player);
    kit_step(&kit, &simulation->dice, tick_s);
    writer_equip(simulation, player, &kit);
}

static void step_rover(struct simulation *simulation, uint32_t actor)
{
    const struct record *record = simulation->record;
    uint32_t hz = min_u64(scene_herd_of(&record->scene, actor)->update_hz, record->tick_hz);
    if (simulation_beats(simulation, hz, actor))
        walker_step(&simulation->walkers[actor], &simulation->dice, record->scene.side_m, 1.0 / hz);
    writer_move(simulation, actor, walker_pose(&simulation->walkers[actor]));
}

/* Props take turns, and their order says nothing of where they are. */
static void damage_props(struct simulation *simulation)
{
    const struct record *record = simulation->record;
    for (uint32_t due = simulation_beats(simulation, record->scene.prop_changes_per_s, 0); due--;) {
        uint32_t actor = record->movers + simulation->props_changed++ % record->scene.props;
        struct pose pose = *record_pose(record, record_committed(record), actor);
        pose.health--;
        writer_change_prop(simulation, actor, pose);
    }
}

void island_step(struct simulation *simulation)
{
    const struct record *record = simulation->record;
    for (uint32_t player = 0; player < record->scene.players; player++)
        step_player(simulation, player);
    for (uint32_t actor = record->scene.players; actor < record->movers; actor++)
        step_rover(simulation, actor);
    damage_props(simulation);
}
