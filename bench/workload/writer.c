#include "bench/workload/writer.h"

#include <stdlib.h>

#include "bench/workload/level.h"

enum {
    STALE_AFTER_S = 2 /* a client that gets the victim later finds it torn */
};

static bool suffers(const struct simulation *simulation, uint32_t actor, enum fault fault)
{
    return simulation->config.fault == fault && actor == FAULT_VICTIM;
}

static bool has_gone_stale(const struct simulation *simulation)
{
    return simulation->config.fault == FAULT_STALE &&
           record_committed(simulation->record) > STALE_AFTER_S * simulation->config.tick_hz;
}

/* Classes ------------------------------------------------------------------------------------- */

/* Without an update_hz, an actor is due in every frame at any tick rate. */
static struct throng_class_spec posed(const struct simulation *simulation, const char *path,
                                      double cull_m)
{
    return (struct throng_class_spec){
        .path = path,
        .cull_distance = cull_m,
        .relevant_timeout_s = simulation->record->scene.relevant_timeout_s,
        .properties = pose_properties,
        .property_count = POSE_PROPERTIES,
    };
}

static const struct throng_class *add_class(struct simulation *simulation,
                                            const struct throng_class_spec *spec)
{
    const struct throng_class *cls = throng_server_add_class(simulation->server, spec);
    simulation_expect(simulation, cls ? THRONG_OK : THRONG_INVALID);
    return cls;
}

static void leak_a_secret(struct throng_property_spec *properties)
{
    while (properties->condition != THRONG_CONDITION_OWNER_ONLY)
        properties++;
    properties->condition = THRONG_CONDITION_NONE;
}

const struct throng_class *writer_add_player_class(struct simulation *simulation)
{
    const struct scene *scene = &simulation->record->scene;
    /* A path for each kind, as an appliance that outlives the run keeps its classes. */
    const char *path = scene->equipped  ? "/Bench/Fighter"
                       : scene->nearest ? "/Bench/CrowdPlayer"
                                        : "/Bench/Player";
    struct throng_class_spec spec = posed(simulation, path, scene->mover_cull_m);
    spec.nearest = scene->nearest;
    struct throng_property_spec properties[KIT_PROPERTIES];
    if (scene->equipped) {
        kit_describe(properties);
        if (simulation->config.fault == FAULT_LEAKED)
            leak_a_secret(properties);
        spec.properties = properties;
        spec.property_count = KIT_PROPERTIES;
    }
    if (scene->calls_per_s) {
        spec.rpcs = lane_rpcs;
        spec.rpc_count = LANE_RPCS;
    }
    return add_class(simulation, &spec);
}

const struct throng_class *writer_add_herd_class(struct simulation *simulation,
                                                 const struct herd *herd)
{
    struct throng_class_spec spec =
        posed(simulation, herd->path, simulation->record->scene.mover_cull_m);
    spec.update_hz = herd->update_hz;
    return add_class(simulation, &spec);
}

void writer_set_rates(struct simulation *simulation, uint32_t rate_bytes_per_s)
{
    for (uint32_t client = 0; client < simulation->record->scene.players; client++)
        simulation_expect(simulation, throng_server_set_client_trait(
                                          simulation->server, client, THRONG_CLIENT_TRAIT_RATE,
                                          throng_uint(rate_bytes_per_s)));
}

/* Poses --------------------------------------------------------------------------------------- */

static void set(struct simulation *simulation, uint32_t actor, int property,
                struct throng_value value)
{
    simulation_expect(
        simulation,
        throng_server_write(simulation->server, simulation->handles[actor], property, &value));
}

static void write_pose(struct simulation *simulation, uint32_t actor, const struct pose *pose,
                       bool with_health)
{
    set(simulation, actor, POSE_POSITION, pose_value(pose, POSE_POSITION));
    set(simulation, actor, POSE_YAW, pose_value(pose, POSE_YAW));
    if (with_health)
        set(simulation, actor, POSE_HEALTH, pose_value(pose, POSE_HEALTH));
}

static void spawn(struct simulation *simulation, uint32_t actor, const struct throng_class *cls)
{
    if (simulation_has_failed(simulation) || suffers(simulation, actor, FAULT_MISSING))
        return;
    bool is_player = actor < simulation->record->scene.players;
    uint64_t owner = is_player ? actor : THRONG_NO_CLIENT;
    throng_actor handle = throng_server_spawn(simulation->server, cls, owner);
    simulation_expect(simulation, handle ? THRONG_OK : THRONG_LIMIT);
    simulation->handles[actor] = handle;
    write_pose(simulation, actor, record_pose(simulation->record, 1, actor), true);
    if (is_player)
        simulation_expect(simulation, throng_server_view_actor(simulation->server, owner, handle));
    if (suffers(simulation, actor, FAULT_EXTRA))
        throng_server_spawn(simulation->server, cls, owner);
}

void writer_spawn_walker(struct simulation *simulation, uint32_t actor,
                         const struct throng_class *cls)
{
    simulation->walkers[actor] = walker_place(&simulation->dice, simulation->record->scene.side_m);
    record_write(simulation->record, actor, walker_pose(&simulation->walkers[actor]));
    spawn(simulation, actor, cls);
}

/* The victim's client still views from where the record says, so that all else is right. */
static void view_from(struct simulation *simulation, uint32_t player, const struct pose *pose)
{
    struct throng_value position = pose_value(pose, POSE_POSITION);
    const double *at = position.as.vector;
    simulation_expect(simulation,
                      throng_server_view_point(simulation->server, player, at[0], at[1], at[2], 0));
}

void writer_move(struct simulation *simulation, uint32_t actor, struct pose pose)
{
    struct record *record = simulation->record;
    const struct pose *before = record_pose(record, record_committed(record), actor);
    record_write(record, actor, pose);
    if (suffers(simulation, actor, FAULT_TORN))
        pose.yaw = before->yaw;
    if (suffers(simulation, actor, FAULT_MISSING) ||
        (actor == FAULT_VICTIM && !record->changes && has_gone_stale(simulation)))
        view_from(simulation, actor, &pose);
    else if (!pose_equal(&pose, before))
        write_pose(simulation, actor, &pose, pose.health != before->health);
}

/* Props --------------------------------------------------------------------------------------- */

static void put_to_sleep(struct simulation *simulation, uint32_t actor)
{
    simulation_expect(simulation,
                      throng_server_sleep(simulation->server, simulation->handles[actor]));
}

static void place_props(struct simulation *simulation)
{
    const struct record *record = simulation->record;
    struct throng_level_spec *level = level_make(record);
    simulation_expect(simulation, throng_server_add_level(simulation->server, level, 0,
                                                          &simulation->handles[record->movers]));
    free(level);
    for (uint32_t prop = 0; prop < record->scene.props; prop++)
        put_to_sleep(simulation, record->movers + prop);
}

void writer_strew_props(struct simulation *simulation)
{
    struct record *record = simulation->record;
    const struct scene *scene = &record->scene;
    struct throng_class_spec spec =
        posed(simulation, scene->placed ? LEVEL_CLASS : "/Bench/Prop", scene->prop_cull_m);
    const struct throng_class *cls = add_class(simulation, &spec);
    struct dice dice = dice_from_seed(simulation->config.seed, DICE_PROPS);
    for (uint32_t actor = record->movers; actor < scene_actors(scene); actor++) {
        struct walker place = walker_place(&dice, scene->side_m);
        record_write(record, actor, walker_pose(&place));
        if (!scene->placed)
            spawn(simulation, actor, cls);
    }
    if (scene->placed)
        place_props(simulation);
}

void writer_change_prop(struct simulation *simulation, uint32_t actor, struct pose pose)
{
    record_write(simulation->record, actor, pose);
    if (has_gone_stale(simulation))
        return;
    write_pose(simulation, actor, &pose, true);
    put_to_sleep(simulation, actor);
}

/* Projectiles --------------------------------------------------------------------------------- */

void writer_add_shot_class(struct simulation *simulation)
{
    struct throng_property_spec properties[SHOT_PROPERTIES] = {
        [SHOT_NUMBER] = {.name = "number", .type = THRONG_TYPE_UINT32},
    };
    memcpy(properties, pose_properties, sizeof pose_properties);
    struct throng_class_spec spec =
        posed(simulation, "/Bench/Projectile", simulation->record->scene.mover_cull_m);
    spec.properties = properties;
    spec.property_count = SHOT_PROPERTIES;
    simulation->shot_class = add_class(simulation, &spec);
}

static throng_actor *shot_handle(const struct simulation *simulation, uint64_t number)
{
    return &simulation->shot_handles[number % simulation->record->shots.capacity];
}

static void set_shot(struct simulation *simulation, uint64_t number, int property,
                     struct throng_value value)
{
    simulation_expect(simulation,
                      throng_server_write(simulation->server, *shot_handle(simulation, number),
                                          property, &value));
}

void writer_fire_shot(struct simulation *simulation, uint64_t number, struct shot shot)
{
    *shots_get(&simulation->record->shots, number) = shot;
    throng_actor handle =
        throng_server_spawn(simulation->server, simulation->shot_class, THRONG_NO_CLIENT);
    simulation_expect(simulation, handle ? THRONG_OK : THRONG_LIMIT);
    *shot_handle(simulation, number) = handle;
    for (enum pose_property property = 0; property < POSE_PROPERTIES; property++)
        set_shot(simulation, number, property, pose_value(&shot.from, property));
    set_shot(simulation, number, SHOT_NUMBER, throng_uint(number));
}

void writer_move_shot(struct simulation *simulation, uint64_t number)
{
    const struct record *record = simulation->record;
    struct pose pose = shot_pose(shots_get(&record->shots, number), record_committed(record) + 1);
    set_shot(simulation, number, POSE_POSITION, pose_value(&pose, POSE_POSITION));
}

void writer_land_shot(struct simulation *simulation, uint64_t number)
{
    simulation_expect(simulation, throng_server_destroy_actor(simulation->server,
                                                              *shot_handle(simulation, number)));
}

/* Kits ---------------------------------------------------------------------------------------- */

static void write_item(struct simulation *simulation, uint32_t player, const struct item *before,
                       const struct item *item)
{
    struct throng_server *server = simulation->server;
    throng_actor handle = simulation->handles[player];
    if (before && before->key != item->key)
        simulation_expect(simulation, throng_server_remove_item(server, handle, KIT_INVENTORY,
                                                                throng_uint(before->key)));
    struct throng_value fields[ITEM_FIELDS];
    struct throng_item value = item_value(item, fields);
    simulation_expect(
        simulation, throng_server_set_item(server, handle, KIT_INVENTORY, value.key, value.value));
}

void writer_equip(struct simulation *simulation, uint32_t player, const struct kit *kit)
{
    struct record *record = simulation->record;
    uint64_t step = record_committed(record);
    const struct kit *before = step ? record_kit(record, step, player) : NULL;
    record_write_kit(record, player, kit);
    if (!simulation->handles[player])
        return;
    for (uint32_t stat = 0; stat < STATS; stat++) {
        char text[STAT_TEXT_BYTES];
        if (!before || before->sheet.codes[stat] != kit->sheet.codes[stat])
            set(simulation, player, KIT_FIRST_STAT + (int)stat,
                stat_value(stat, kit->sheet.codes[stat], text));
    }
    for (uint32_t place = 0; place < INVENTORY_ITEMS; place++) {
        const struct item *old = before ? &before->items[place] : NULL;
        if (!old ||
            (!item_equal(old, &kit->items[place]) && !suffers(simulation, player, FAULT_ITEM)))
            write_item(simulation, player, old, &kit->items[place]);
    }
}
