#include "tests/unit/feed/rig.h"

#include <stdio.h>

#include "dataplane/mailbox.h"
#include "protocol/feed.h"
#include "protocol/schema/items.h"
#include "protocol/schema/value.h"

static const struct throng_property_spec crate_properties[] = {
    [POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 0.01},
    [HEALTH] = {"health", THRONG_TYPE_INT32},
    [NAME] = {"name", THRONG_TYPE_STRING, .max_bytes = 16},
    [TARGET] = {"target", THRONG_TYPE_ACTOR},
};
const struct throng_class_spec crate_spec = {
    .path = "/Crate", .properties = crate_properties, .property_count = COUNT_OF(crate_properties)};

struct world *world;
uint64_t rig_seed = 1;

static struct {
    uint64_t now_us;
    uint32_t joins;
    bool holding;
    struct garbage *held;
    struct simulation simulations[4];
    size_t simulation_count;
} rig;

/* The world ----------------------------------------------------------------------------------- */

static void publish(void *context, const struct snapshot *snapshot)
{
    (void)context, (void)snapshot;
}

static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage->hook_space[0] = rig.held;
    rig.held = garbage;
    rig_hold_garbage(rig.holding);
}

void rig_hold_garbage(bool hold)
{
    rig.holding = hold;
    while (!hold && rig.held) {
        struct garbage *garbage = rig.held;
        rig.held = garbage->hook_space[0];
        garbage_release(garbage);
    }
}

void rig_start(uint32_t most_actors)
{
    struct world_config config = {
        .capacity = {.shards = 1, .connections = 50000, .actors = most_actors},
        .model = model_defaults(),
        .hooks = {publish, retire},
        .random = random_from_number(rig_seed),
    };
    memset(&rig, 0, sizeof rig);
    world = world_create(&config);
    cr_assert(world_add_class(world, class_create(&crate_spec, NULL), NULL));
}

void rig_start_small(void)
{
    rig_start(100);
}

void rig_stop(void)
{
    for (size_t i = 0; i < rig.simulation_count; i++) {
        throng_server_destroy(rig.simulations[i].server);
        session_destroy(rig.simulations[i].session);
    }
    rig_hold_garbage(false);
    world_destroy(world);
}

uint64_t rig_now_us(void *unused)
{
    (void)unused;
    return rig.now_us += US_PER_S / 30;
}

void rig_join(uint64_t client_id)
{
    struct mailbox *mailbox = world_mailbox(world, 0);
    struct mail ask = {MAIL_ASK, .connection_id = connection_id_make(1, 0, rig.joins++),
                       .token.client_id = client_id, .token.expire_unix_s = 100};
    struct random random = random_from_number(rig.joins);
    random_fill(&random, ask.token.mac, sizeof ask.token.mac);
    put_u64(ask.token.user_data, client_id);
    ring_push(&mailbox->to_control, &ask);
    world_poll(world, (struct instant){.us = rig.now_us, .unix_s = 1});
    while (ring_peek(&mailbox->to_shard))
        ring_pop(&mailbox->to_shard);
}

void rig_destroy(uint64_t guid)
{
    uint8_t operation[9];
    struct receipt receipt;
    struct source *source = world_attach(world, &(struct source_events){0});
    put_u64(put_u8(operation, OPERATION_DESTROY), guid);
    cr_assert(
        world_commit(world, source, operation, sizeof operation, rig_now_us(NULL), &receipt, NULL));
    world_detach(world, source);
}

struct throng_value rig_value(uint64_t guid, int property)
{
    struct actor_info info;
    if (!world_find_actor(world, guid, &info))
        cr_assert_fail("the world has no such actor");
    const struct property *shape = &info.cls->properties[property];
    if (!shape->bulk)
        return value_load(shape, info.state + shape->offset);
    const struct stored_item *item = info.bulk ? items_at(&info.bulk[shape->offset], 0) : NULL;
    return item ? value_load(shape, item->bytes) : throng_value_of_kind(THRONG_KIND_NONE);
}

/* Simulations --------------------------------------------------------------------------------- */

static void on_joined(void *user, uint64_t client_id, const uint8_t *user_data)
{
    struct news *news = user;
    news->joined++;
    news->client_id = client_id;
    news->user_data = load_uint(user_data, sizeof news->user_data);
}

static void on_left(void *user, uint64_t client_id, enum throng_disconnect_reason reason)
{
    struct news *news = user;
    news->left++;
    news->client_id = client_id;
    news->reason = reason;
}

static void on_lost(void *user, throng_actor actor, enum throng_status why)
{
    struct news *news = user;
    news->lost++;
    news->actor = actor;
    news->why = why;
}

static void on_committed(void *user, uint64_t frame)
{
    struct news *news = user;
    news->committed++;
    news->frame = frame;
}

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    struct news *news = user;
    news->called++;
    news->client_id = client_id;
    news->actor = actor;
    news->rpc = rpc;
    news->arg_count = count;
    memcpy(news->args, args, count * sizeof *args);
}

static void on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost,
                     const void *data, size_t size)
{
    struct news *news = user;
    news->inputs++;
    news->client_id = client_id;
    news->input_number = number;
    news->inputs_lost = lost;
    news->input_size = size;
    memcpy(news->input, data, size);
}

static void on_ready(void *user, uint64_t client_id, uint32_t space)
{
    struct news *news = user;
    news->client_id = client_id;
    news->space = space;
}

static void on_level(void *user, uint64_t client_id, const char *name,
                     enum throng_level_change change)
{
    struct news *news = user;
    news->client_id = client_id;
    news->level_change = change;
    snprintf(news->level, sizeof news->level, "%s", name);
}

struct throng_server_options options_for(struct news *news)
{
    return (struct throng_server_options){.callbacks = {on_joined, on_left, on_lost, on_committed,
                                                        on_called, on_input, on_ready, on_level},
                                          .user = news};
}

struct simulation *simulation_attach(void)
{
    assert(rig.simulation_count < COUNT_OF(rig.simulations));
    struct simulation *simulation = &rig.simulations[rig.simulation_count++];
    struct throng_server_options options = options_for(&simulation->news);
    options.name = (char[]){(char)('a' + rig.simulation_count), 0};
    simulation->server = throng_server_create(&options, NULL);
    simulation->session = session_create(world, NULL, NULL);
    settle(simulation);
    simulation->crate = throng_server_add_class(simulation->server, &crate_spec);
    settle(simulation);
    return simulation;
}

size_t carry_up(struct simulation *simulation)
{
    size_t size;
    const uint8_t *data = throng_server_output(simulation->server, &size);
    session_receive(simulation->session, data, size, rig_now_us(NULL));
    throng_server_sent(simulation->server, size);
    return size;
}

size_t carry_down(struct simulation *simulation)
{
    size_t size;
    const uint8_t *data = session_output(simulation->session, &size);
    throng_server_receive(simulation->server, data, size);
    session_sent(simulation->session, size);
    return size;
}

size_t waiting_bytes(const struct simulation *simulation)
{
    size_t size;
    throng_server_output(simulation->server, &size);
    return size;
}

uint64_t pick(struct random *random, uint64_t limit)
{
    return random_u64(random) % limit;
}

void trickle(struct simulation *simulation, struct random *random)
{
    size_t size;
    const uint8_t *data = throng_server_output(simulation->server, &size);
    size = min_u64(size, pick(random, 40));
    session_receive(simulation->session, data, size, rig_now_us(NULL));
    throng_server_sent(simulation->server, size);
    if (pick(random, 30) == 0)
        carry_down(simulation);
}

void settle(struct simulation *simulation)
{
    for (size_t carried = 1; carried;) {
        carried = carry_up(simulation);
        carried += carry_down(simulation);
    }
    if (throng_server_receive(simulation->server, NULL, 0) != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(simulation->server));
}

size_t commit(struct simulation *simulation)
{
    settle(simulation);
    if (throng_server_commit(simulation->server) != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(simulation->server));
    size_t size = carry_up(simulation);
    settle(simulation);
    return size - FEED_HEADER_BYTES;
}

throng_actor spawn_crate(struct simulation *simulation, int64_t health)
{
    struct throng_server *server = simulation->server;
    throng_actor actor = throng_server_spawn(server, simulation->crate, THRONG_NO_CLIENT);
    if (!actor || throng_server_set(server, actor, HEALTH, throng_int(health)) != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(server));
    return actor;
}

int64_t health_in_world(const struct simulation *simulation, throng_actor actor)
{
    return rig_value(throng_server_guid(simulation->server, actor), HEALTH).as.integer;
}
