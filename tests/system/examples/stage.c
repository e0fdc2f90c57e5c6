#include "tests/system/examples/stage.h"

#include <throng/token.h>

static void joined(void *user, uint64_t client_id, const uint8_t user_data[THRONG_USER_DATA_BYTES])
{
    struct stage *stage = user;
    stage->joins += client_id == CLIENT_ID;
    memcpy(stage->user_data, user_data, sizeof stage->user_data);
}

static void recovered(void *user, throng_actor actor)
{
    struct stage *stage = user;
    stage->recoveries += every_pawn_is(throng_server_class(stage->server, actor));
}

static void server_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                          const struct throng_value *values, size_t count)
{
    struct stage *stage = user;
    struct every_odd_spawn_args odd;
    struct throng_error error;
    CHECK(client_id == CLIENT_ID);
    CHECK(!every_odd_spawn_take(stage->server, actor, rpc, values, count, &odd, &error));
    CHECK(error.status == THRONG_OK);
    stage->offers +=
        every_hero_offer_take(stage->server, actor, rpc, values, count, &stage->offer, NULL);
}

static void client_called(void *user, struct throng_replica *replica, int rpc,
                          const struct throng_value *values, size_t count)
{
    struct stage *stage = user;
    struct throng_client *client = stage->client;
    struct every_stale_hurt_args hurt;
    stage->answers +=
        every_hero_answer_take(client, replica, rpc, values, count, &stage->answer, NULL);
    stage->waves += every_pawn_wave_take(client, replica, rpc, values, count, NULL);
    CHECK(!every_stale_hurt_take(client, replica, rpc, values, count, &hurt, &stage->hurt));
}

static void item_changed(void *user, struct throng_replica *replica, int property,
                         enum throng_item_change change, const struct throng_item *item,
                         const struct throng_item *old)
{
    struct stage *stage = user;
    stage->prices += every_hero_prices_take_item(stage->client, replica, property,
                                                 change == THRONG_ITEM_REMOVED ? old : item,
                                                 &stage->price, NULL);
}

static void connect_server(struct stage *stage, enum throng_start start)
{
    struct throng_server_options options = {
        .callbacks = {.joined = joined, .recovered = recovered, .called = server_called},
        .user = stage,
        .start = start};
    stage->server = throng_server_connect(NULL, PATIENCE_S * 1000, &options, NULL);
    CHECK(stage->server);
}

void stage_open(struct stage *stage, const char *address)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    struct throng_token_options order = {
        .key = (uint8_t[THRONG_KEY_BYTES]){0},
        .protocol_id = 5,
        .client_id = CLIENT_ID,
        .addresses = &address,
        .address_count = 1,
        .timeout_s = PATIENCE_S,
        .user_data = "Ada",
        .user_data_size = 3,
    };
    struct throng_client_options options = {
        .callbacks = {.called = client_called, .item_changed = item_changed}, .user = stage};
    CHECK(throng_token_create(&order, token, NULL) == THRONG_OK);
    stage->client = throng_client_create(token, sizeof token, &options, NULL);
    stage->udp = throng_socket_open(stage->client, NULL);
    connect_server(stage, THRONG_START_FRESH);
    AWAIT(stage, stage->joins);
    CHECK(memcmp(stage->user_data, (char[THRONG_USER_DATA_BYTES]){"Ada"},
                 sizeof stage->user_data) == 0);
}

void stage_close(struct stage *stage)
{
    throng_socket_close(stage->udp);
    throng_client_destroy(stage->client);
    throng_server_destroy(stage->server);
}

void stage_play(struct stage *stage)
{
    bool works = throng_server_poll(stage->server) == THRONG_OK &&
                 throng_server_commit(stage->server) == THRONG_OK;
    check(works, throng_server_error(stage->server), __LINE__);
    CHECK(throng_socket_poll(stage->udp, 10, NULL) == THRONG_OK);
}

void stage_take_up(struct stage *stage)
{
    CHECK(throng_server_sync(stage->server, PATIENCE_S * 1000) == THRONG_OK);
    throng_server_destroy(stage->server);
    connect_server(stage, THRONG_START_TAKE_UP);
    AWAIT(stage, stage->recoveries);
}

struct throng_replica *stage_replica(struct stage *stage, throng_actor actor)
{
    AWAIT(stage, throng_client_find(stage->client, throng_server_guid(stage->server, actor)));
    return throng_client_find(stage->client, throng_server_guid(stage->server, actor));
}

throng_actor stage_spawn_flat(struct stage *stage, struct every_flat *flat)
{
    return every_flat_spawn(stage->server, THRONG_NO_CLIENT, flat);
}
