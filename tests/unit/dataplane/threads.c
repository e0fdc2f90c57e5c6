/*
 * What one thread cannot show: shards in threads of their own, reading snapshots and mail while
 * control churns the world and reclaims through liburcu. Under ASan the heap poisons all that it
 * reclaims; otherwise it reuses it at once, which a client would see as a torn replica.
 */
#include <pthread.h>
#include <throng/client.h>
#include <throng/server.h>

#include "control/feed/session.h"
#include "control/world/publisher.h"
#include "control/world/queries.h"
#include "dataplane/port/socket.h"
#include "tests/criterion.h"

enum {
    SHARDS = 3,
    PLAYERS = 12,
    ACTORS = 300,
#ifdef __SANITIZE_ADDRESS__
    COMMITS = 1000, /* each takes ten times as long, and one stale read is enough to be caught */
#else
    COMMITS = 4000,
#endif
    PATIENCE_US = 120 * US_PER_S,
};

enum {
    POSITION,
    COUNT,
    INVERSE,
    SKIN,
    BLOB, /* bulk: each of its bytes is the same, and they give its size */
};

static struct board board;
static struct world *world;
static struct session *session;
static struct throng_server *server;
static struct loop loops[SHARDS];
static pthread_t threads[SHARDS];
static struct shard_config config;
static struct random dice;

static throng_actor actors[ACTORS];
static struct throng_client *clients[PLAYERS];
static struct throng_socket *sockets[PLAYERS];
static uint64_t sightings, blobs, torn;

static size_t blob_size(uint8_t filler)
{
    return 1 + filler * 20UL;
}

static void *run_shard(void *loop)
{
    loop_run(loop);
    return NULL;
}

static void start(void)
{
    struct port *ports[SHARDS];
    dice = random_from_number(1);
    config = (struct shard_config){.capacity = capacity_defaults(),
                                   .model = model_defaults(),
                                   .public_address = {{127, 0, 0, 1}, .family = ADDRESS_IPV4}};
    config.capacity = (struct capacity){SHARDS, 8 * PLAYERS, 2 * ACTORS, 2 * ACTORS, 0, 6};
    config.model.tick_hz = 1000;
    config.model.rate_bytes_per_s = 1e6;
    config.model.initial_bytes_per_s = 1e6; /* no connection here lives through a slow start */
    cr_assert(socket_ports_open(&config.public_address, ports, SHARDS, NULL));
    world = world_create(&(struct world_config){
        config.capacity, config.model, publisher_start(&board), .random = random_split(&dice)});
    session = session_create(world, NULL, NULL);
    server = throng_server_create(NULL, NULL);

    for (config.index = 0; config.index < SHARDS; config.index++) {
        config.random = random_split(&dice);
        config.port = ports[config.index];
        config.port->needs_steering = true; /* so that most datagrams are forwarded */
        config.mailbox = world_mailbox(world, config.index);
        struct loop *loop = &loops[config.index];
        loop->shard = shard_create(&config, NULL);
        loop->board = &board;
        cr_assert_eq(pthread_create(&threads[config.index], NULL, run_shard, loop), 0);
    }
}

static void stop(void)
{
    for (size_t i = 0; i < SHARDS; i++) {
        loops[i].stop = true;
        pthread_join(threads[i], NULL);
        struct port *port = shard_port(loops[i].shard);
        shard_destroy(loops[i].shard);
        port->ops->close(port);
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        throng_socket_close(sockets[i]);
        throng_client_destroy(clients[i]);
    }
    throng_server_destroy(server);
    session_destroy(session);
    publisher_stop();
    world_destroy(world);
}

static void inspect(void *user, struct throng_replica *replica)
{
    uint64_t count = throng_replica_get(replica, COUNT).as.natural;
    (void)user;
    sightings++;
    torn += throng_replica_get(replica, INVERSE).as.natural != ~count ||
            throng_replica_get(replica, POSITION).as.vector[0] != (double)(count % 100);
}

static void inspect_update(void *user, struct throng_replica *replica, const uint16_t *numbers,
                           size_t count)
{
    inspect(user, replica);
    struct throng_value blob = throng_replica_get(replica, BLOB);
    if (numbers[count - 1] != BLOB || !blob.as.span.size)
        return;
    const char *bytes = blob.as.span.data;
    blobs++;
    torn += blob.as.span.size != blob_size((uint8_t)bytes[0]) ||
            memcmp(bytes, bytes + 1, blob.as.span.size - 1) != 0;
}

static void join(uint64_t player)
{
    if (clients[player])
        throng_socket_close(sockets[player]);
    throng_client_destroy(clients[player]);

    uint8_t token[THRONG_TOKEN_BYTES];
    uint64_t now_s = instant_now().unix_s;
    token_issue(&config.realm,
                &(struct token_order){player, now_s, now_s + 600, 300, &config.public_address,
                                      .address_count = 1},
                &dice, token);
    struct throng_client_options options = {
        .callbacks = {.spawned = inspect, .updated = inspect_update}};
    clients[player] = throng_client_create(token, sizeof token, &options, NULL);
    sockets[player] = throng_socket_open(clients[player], NULL);
    cr_assert_not_null(sockets[player]);
    throng_server_view_point(server, player, 0, 0, 0, 0);
}

static void turn(void)
{
    size_t size;
    const void *bytes = throng_server_output(server, &size);
    if (size)
        session_receive(session, bytes, size, instant_now().us);
    throng_server_sent(server, size);
    world_poll(world, instant_now());
    bytes = session_output(session, &size);
    if (size && throng_server_receive(server, bytes, size) != THRONG_OK)
        cr_assert_fail("%s", throng_server_error(server));
    session_sent(session, size);
    for (size_t i = 0; i < PLAYERS; i++)
        throng_socket_poll(sockets[i], 0, NULL);
}

static void churn(const struct throng_class *cls, uint64_t count)
{
    uint64_t luck = random_u64(&dice);
    for (size_t i = 0; i < ACTORS; i++) {
        bool reborn = !actors[i] || i == luck % ACTORS;
        if (reborn) {
            throng_server_destroy_actor(server, actors[i]);
            actors[i] = throng_server_spawn(server, cls, (luck >> 16) % PLAYERS);
        }
        if (!reborn && (i + count) % 3)
            continue;
        throng_server_set(server, actors[i], POSITION, throng_vec3((double)(count % 100), 0, 0));
        throng_server_set(server, actors[i], COUNT, throng_uint(count));
        throng_server_set(server, actors[i], INVERSE, throng_uint(~count));
    }
    /* The same few actors, so that an item is replaced while shards have it pinned. */
    static uint8_t blob[1 + 255 * 20];
    char skin[] = {'/', (char)('a' + count % 26), (char)('a' + count / 26 % 26), 0};
    memset(blob, (uint8_t)luck, sizeof blob);
    throng_server_set(server, actors[count % 4], BLOB, throng_bytes(blob, blob_size(blob[0])));
    throng_server_set(server, actors[count % ACTORS], SKIN, throng_string(skin));

    throng_actor leader = actors[(luck >> 24) % 10],
                 follower = actors[10 + (luck >> 32) % (ACTORS - 10)];
    throng_server_set_trait(server, follower, THRONG_TRAIT_PARENT, throng_reference(leader));
    throng_server_sleep(server, actors[(luck >> 48) % ACTORS]);
    throng_server_commit(server);
}

static bool is_exact(const struct throng_client *client)
{
    for (size_t i = 0; i < ACTORS; i++) {
        const struct throng_replica *replica =
            throng_client_find(client, throng_server_guid(server, actors[i]));
        if (!replica || throng_replica_get(replica, COUNT).as.natural !=
                            throng_server_get(server, actors[i], COUNT).as.natural)
            return false;
    }
    return throng_client_replica_count(client) == ACTORS;
}

Test(threads, clients_stay_whole_and_end_exact_while_snapshots_are_reclaimed_under_the_shards)
{
    static const struct throng_property_spec properties[] = {
        [POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 1},
        [COUNT] = {"count", .type = THRONG_TYPE_UINT64},
        [INVERSE] = {"inverse", .type = THRONG_TYPE_UINT64},
        [SKIN] = {"skin", .type = THRONG_TYPE_ASSET},
        [BLOB] = {"blob", THRONG_TYPE_BYTES, .max_bytes = 8192},
    };
    start();
    for (uint64_t player = 0; player < PLAYERS; player++)
        join(player);
    turn();
    const struct throng_class *cls = throng_server_add_class(
        server, &(struct throng_class_spec){"/Test/Thing", .properties = properties,
                                            .property_count = COUNT_OF(properties)});

    /* The commits take as long as they take. Only what is waited for has a deadline. */
    uint64_t deadline_us = 0;
    for (uint64_t count = 1; count <= COMMITS || sightings < 100000 || blobs < 500; count++) {
        uint64_t player = count / 50 % PLAYERS;
        if (count % 50 == 0 && throng_client_state(clients[player]) == THRONG_CLIENT_CONNECTED)
            join(player);
        churn(cls, count);
        turn();
        if (count <= COMMITS)
            deadline_us = instant_now().us + PATIENCE_US;
        if (instant_now().us > deadline_us)
            cr_assert_fail("after %lu commits the clients saw only %lu updates and %lu blobs",
                           count, sightings, blobs);
    }
    deadline_us = instant_now().us + PATIENCE_US;
    for (size_t player = 0; player < PLAYERS; player += is_exact(clients[player])) {
        turn();
        if (instant_now().us > deadline_us)
            cr_assert_fail("client %zu did not converge", player);
    }
    cr_assert_eq(torn, 0);
    cr_assert_gt(world_status(world).joins, PLAYERS);
    cr_assert_gt(counter_read(shard_counters(loops[0].shard), COUNTER_FORWARDED), 0);
    stop();
}
