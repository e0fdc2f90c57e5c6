#include "bench/workload/simulation.h"

#include <stdlib.h>

#include "bench/host.h"
#include "protocol/base/error.h"

enum {
    FEED_TIMEOUT_MS = 30000,
    STALE_AFTER_S = 2, /* a client that gets the victim later finds it torn */
    VICTIM = 0,        /* the player of a fault: its client is a full one */
};

static bool has_failed(const struct simulation *simulation)
{
    return simulation->failure.status != THRONG_OK;
}

static void expect(struct simulation *simulation, enum throng_status status)
{
    if (UNLIKELY(status != THRONG_OK) && !has_failed(simulation))
        error_set(&simulation->failure, status, "%s", throng_server_error(simulation->server));
}

static bool verdict(const struct simulation *simulation, struct throng_error *error)
{
    return !has_failed(simulation) ||
           FAIL(error, simulation->failure.status, "the feed: %s", simulation->failure.message);
}

static uint64_t now_us(const struct simulation *simulation)
{
    return simulation->config.clock_us(simulation->config.clock_context);
}

/* Writing ------------------------------------------------------------------------------------- */

static bool suffers(const struct simulation *simulation, uint32_t actor, enum fault fault)
{
    return simulation->config.fault == fault && actor == VICTIM;
}

static struct throng_value position_of(const struct pose *pose)
{
    return throng_vec3((double)pose->x_cm / CM_PER_M, (double)pose->y_cm / CM_PER_M,
                       (double)pose->z_cm / CM_PER_M);
}

static void write_pose(struct simulation *simulation, uint32_t actor, const struct pose *pose,
                       bool with_health)
{
    struct throng_server *server = simulation->server;
    throng_actor handle = simulation->handles[actor];
    expect(simulation, throng_server_set(server, handle, POSE_POSITION, position_of(pose)));
    expect(simulation,
           throng_server_set(server, handle, POSE_YAW, throng_real(pose->yaw * DEGREES_PER_YAW)));
    if (with_health)
        expect(simulation,
               throng_server_set(server, handle, POSE_HEALTH, throng_uint(pose->health)));
}

/* The victim's client still views from where the record says, so that all else is right. */
static void view_from(struct simulation *simulation, uint32_t player, const struct pose *pose)
{
    struct throng_value position = position_of(pose);
    const double *at = position.as.vector;
    expect(simulation,
           throng_server_view_point(simulation->server, player, at[0], at[1], at[2], 0));
}

const struct throng_class *simulation_add_class(struct simulation *simulation, const char *path,
                                                double cull_m)
{
    static const struct throng_property_spec properties[] = {
        [POSE_POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION,
                           .precision = 1.0 / CM_PER_M},
        [POSE_YAW] = {"yaw", THRONG_TYPE_ANGLE, .role = THRONG_ROLE_FACING, .bits = YAW_BITS},
        [POSE_HEALTH] = {.name = "health", .type = THRONG_TYPE_UINT8},
    };
    /* Without an update_hz, an actor is due in every frame at any tick rate. */
    struct throng_class_spec spec = {
        .path = path,
        .cull_distance = cull_m,
        .relevant_timeout_s = simulation->record->scene.relevant_timeout_s,
        .properties = properties,
        .property_count = COUNT_OF(properties),
    };
    const struct throng_class *cls = throng_server_add_class(simulation->server, &spec);
    expect(simulation, cls ? THRONG_OK : THRONG_INVALID);
    return cls;
}

void simulation_spawn(struct simulation *simulation, uint32_t actor, const struct throng_class *cls,
                      struct pose pose)
{
    if (has_failed(simulation))
        return;
    record_write(simulation->record, actor, pose);
    if (suffers(simulation, actor, FAULT_MISSING))
        return;
    bool is_player = actor < simulation->record->scene.players;
    uint64_t owner = is_player ? actor : THRONG_NO_CLIENT;
    throng_actor handle = throng_server_spawn(simulation->server, cls, owner);
    expect(simulation, handle ? THRONG_OK : THRONG_LIMIT);
    simulation->handles[actor] = handle;
    write_pose(simulation, actor, &pose, true);
    if (is_player)
        expect(simulation, throng_server_view_actor(simulation->server, owner, handle));
    if (suffers(simulation, actor, FAULT_EXTRA))
        throng_server_spawn(simulation->server, cls, owner);
}

void simulation_move(struct simulation *simulation, uint32_t player, struct pose pose)
{
    struct record *record = simulation->record;
    const struct pose *before = record_pose(record, record_committed(record), player);
    record_write(record, player, pose);
    if (suffers(simulation, player, FAULT_TORN))
        pose.yaw = before->yaw;
    if (suffers(simulation, player, FAULT_MISSING) ||
        (suffers(simulation, player, FAULT_STALE) &&
         record_committed(record) > STALE_AFTER_S * simulation->config.tick_hz))
        view_from(simulation, player, &pose);
    else
        write_pose(simulation, player, &pose, pose.health != before->health);
}

/* Commits ------------------------------------------------------------------------------------- */

/* The SDK may send a merged commit in any call. It then carries every step so far. */
static void note_commits_sent(struct simulation *simulation)
{
    uint64_t sent = throng_server_stats(simulation->server).commits_sent;
    for (; simulation->commits_sent < sent; simulation->commits_sent++)
        simulation->last_steps[simulation->commits_sent % SIMULATION_MAX_IN_FLIGHT] =
            record_committed(simulation->record);
}

static void on_committed(void *user, uint64_t frame)
{
    struct simulation *simulation = user;
    struct record *record = simulation->record;
    note_commits_sent(simulation);
    if (simulation->commits_applied == 0)
        for (uint32_t actor = 0; actor < scene_actors(&record->scene); actor++)
            record->guids[actor] =
                throng_server_guid(simulation->server, simulation->handles[actor]);
    uint64_t commit = simulation->commits_applied++;
    record_apply(record, simulation->last_steps[commit % SIMULATION_MAX_IN_FLIGHT], frame,
                 now_us(simulation));
}

static void on_lost(void *user, throng_actor actor, enum throng_status why)
{
    struct simulation *simulation = user;
    (void)actor;
    error_set(&simulation->failure, why,
              why == THRONG_LIMIT ? "the appliance has no room for the workload's actors"
                                  : "somebody else destroyed one of the workload's actors");
}

static bool commit(struct simulation *simulation, struct throng_error *error)
{
    if (simulation->commits_sent - simulation->commits_applied == SIMULATION_MAX_IN_FLIGHT)
        return FAIL(error, THRONG_LIMIT, "the appliance is %d commits behind the simulation",
                    SIMULATION_MAX_IN_FLIGHT);
    note_commits_sent(simulation);
    record_commit(simulation->record, now_us(simulation));
    expect(simulation, throng_server_commit(simulation->server));
    note_commits_sent(simulation);
    return verdict(simulation, error);
}

bool simulation_step(struct simulation *simulation, struct throng_error *error)
{
    simulation->config.workload->step(simulation);
    return commit(simulation, error);
}

bool simulation_wait(struct simulation *simulation, int timeout_ms, struct throng_error *error)
{
    /* Running out of time is no failure here. A poll tells that from a feed that has ended. */
    if (throng_server_sync(simulation->server, timeout_ms) != THRONG_OK)
        expect(simulation, throng_server_poll(simulation->server));
    return verdict(simulation, error);
}

bool simulation_clear(struct simulation *simulation, struct throng_error *error)
{
    for (uint32_t actor = 0; actor < scene_actors(&simulation->record->scene); actor++)
        if (simulation->handles[actor])
            expect(simulation,
                   throng_server_destroy_actor(simulation->server, simulation->handles[actor]));
    expect(simulation, throng_server_commit(simulation->server));
    expect(simulation, throng_server_sync(simulation->server, FEED_TIMEOUT_MS));
    return verdict(simulation, error);
}

struct simulation *simulation_create(const struct simulation_config *config, struct record *record,
                                     struct throng_error *error)
{
    struct simulation *simulation = host_allocate(1, sizeof *simulation);
    simulation->config = *config;
    simulation->record = record;
    simulation->dice = dice_from_seed(config->seed, DICE_PLAYERS);
    simulation->walkers = host_allocate(record->scene.players, sizeof(struct walker));
    simulation->handles = host_allocate(scene_actors(&record->scene), sizeof(throng_actor));

    struct throng_server_options options = {{.lost = on_lost, .committed = on_committed},
                                            simulation};
    simulation->server = config->feed_path ? throng_server_connect(config->feed_path,
                                                                   FEED_TIMEOUT_MS, &options, error)
                                           : throng_server_create(&options, error);
    if (simulation->server) {
        config->workload->populate(simulation);
        if (commit(simulation, error))
            return simulation;
    }
    simulation_destroy(simulation);
    return NULL;
}

void simulation_destroy(struct simulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->server)
        throng_server_destroy(simulation->server);
    free(simulation->handles);
    free(simulation->walkers);
    free(simulation);
}
