#include "bench/sdk/way.h"

#include <stdlib.h>

#include "bench/host.h"
#include "control/world/queries.h"
#include "protocol/schema/value.h"

/* No shard reads this world. */
static void publish(void *context, const struct snapshot *snapshot)
{
    (void)context, (void)snapshot;
}

static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

static bool blame_sdk(const struct way *way, struct throng_error *error)
{
    return FAIL(error, THRONG_IO, "the server SDK: %s", throng_server_error(way->server));
}

/* The world's turn is not timed. Like a game's own work, it disturbs the caches. */
static bool exchange(struct way *way, struct throng_error *error)
{
    size_t size, answer_size;
    const void *output = throng_server_output(way->server, &size);
    way->now_us += US_PER_S / way->options->tick_hz;
    session_receive(way->session, output, size, way->now_us);
    world_poll(way->world, (struct instant){.us = way->now_us});
    const uint8_t *answer = session_output(way->session, &answer_size);

    uint64_t start_ns = host_thread_cpu_ns();
    throng_server_sent(way->server, size);
    bool taken = throng_server_receive(way->server, answer, answer_size) == THRONG_OK;
    way->sdk_ns += host_thread_cpu_ns() - start_ns;
    session_sent(way->session, answer_size);
    return taken || blame_sdk(way, error);
}

static bool push(const struct way *way)
{
    struct throng_server *server = way->server;
    enum throng_status failed = THRONG_OK;
    for (uint32_t i = 0, count = way->options->clients; i < count; i++) {
        const struct player *player = &way->players[i];
        const float *at = player->position;
        throng_actor actor = way->handles[i];
        failed |= throng_server_set(server, actor, POSE_POSITION, throng_vec3(at[0], at[1], at[2]));
        failed |= throng_server_set(server, actor, POSE_YAW, throng_real(player->yaw));
        if (player->hurt)
            failed |= throng_server_set(server, actor, POSE_HEALTH, throng_uint(player->health));
    }
    return !failed;
}

static bool commit(struct way *way, struct throng_error *error)
{
    uint64_t start_ns = host_thread_cpu_ns();
    bool good =
        (way->kind == WAY_POLL || push(way)) && throng_server_commit(way->server) == THRONG_OK;
    way->sdk_ns += host_thread_cpu_ns() - start_ns;
    return good || blame_sdk(way, error);
}

bool way_frame(struct way *way, const uint8_t *writes, size_t size, struct throng_error *error)
{
    if (!commit(way, error))
        return false;
    size_t output_size;
    const uint8_t *output = throng_server_output(way->server, &output_size);
    const uint8_t *first = memmem(output, output_size, writes, min_u64(size, sizeof(uint64_t)));
    if (!first || size > output_size - (size_t)(first - output) || memcmp(first, writes, size) != 0)
        return FAIL(error, THRONG_CONFLICT, "the SDK's commit does not have the floor's writes");
    return exchange(way, error);
}

bool way_delivered(const struct way *way, uint32_t player, const struct pose *pose)
{
    struct actor_info info;
    if (!world_find_actor(way->world, throng_server_guid(way->server, way->handles[player]), &info))
        return false;
    for (enum pose_property number = 0; number < POSE_PROPERTIES; number++) {
        const struct property *property = &info.cls->properties[number];
        struct throng_value value = pose_value(pose, number);
        uint8_t stored[USUAL_VEC3_BYTES];
        if (!value_store(property, &value, stored, NULL) ||
            memcmp(stored, info.state + property->offset, property->size) != 0)
            return false;
    }
    return true;
}

static bool populate(struct way *way)
{
    static const struct throng_member members[POSE_PROPERTIES] = {
        {THRONG_MEMBER(struct player, position, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct player, yaw, THRONG_C_FLOAT)},
        {THRONG_MEMBER(struct player, health, THRONG_C_UINT)},
    };
    struct throng_class_spec spec = {
        .path = "/Bench/Player", .properties = pose_properties, .property_count = POSE_PROPERTIES};
    way->cls = throng_server_add_class(way->server, &spec);
    const struct throng_binding *binding =
        way->cls ? throng_server_add_binding(way->server, way->cls, members, POSE_PROPERTIES)
                 : NULL;
    for (uint32_t i = 0; binding && i < way->options->clients; i++) {
        way->handles[i] = throng_server_spawn(way->server, way->cls, i);
        if (!way->handles[i] ||
            (way->kind == WAY_POLL &&
             throng_server_bind(way->server, way->handles[i], binding, &way->players[i])))
            return false;
    }
    return binding;
}

bool way_start(struct way *way, struct throng_error *error)
{
    struct world_config config = {capacity_defaults(),
                                  model_defaults(),
                                  {publish, retire, NULL},
                                  .random = random_from_number(way->options->seed)};
    config.capacity.actors = config.capacity.connections = way->options->clients;
    way->world = world_create(&config);
    way->session = host_must(session_create(way->world, NULL, NULL));
    way->handles = host_allocate(way->options->clients, sizeof *way->handles);
    way->server = throng_server_create(NULL, error);
    return way->server && exchange(way, error) && (populate(way) || blame_sdk(way, error)) &&
           commit(way, error) && exchange(way, error);
}

void way_stop(struct way *way)
{
    if (!way->world)
        return;
    throng_server_destroy(way->server);
    session_destroy(way->session);
    world_destroy(way->world);
    free(way->handles);
}
