/*
 * throng-bench-enet: ENet as transport alone, on loopback. In each tick one server sends every
 * client an unreliable packet of arena's size, and takes an ack from each. Only the server's calls
 * are timed.
 */
#include <enet/enet.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "bench/dice.h"
#include "bench/host.h"
#include "bench/peers/method.h"
#include "control/admin/flags.h"

enum {
    STATE_BYTES = 550, /* a hundred of arena's updates */
    ACK_BYTES = 24,
    GROUP = 128, /* clients that speak before the server reads: its socket holds that many */
    PATIENCE_US = 10 * US_PER_S,
};

struct client {
    ENetHost *host;
    ENetPeer *server; /* as the client knows it */
    ENetPeer *peer;   /* as the server knows the client */
    uint8_t state[STATE_BYTES];
};

struct trial {
    uint32_t count;
    ENetHost *server;
    struct client *clients;
    struct dice dice;
    uint64_t server_ns, checked;
};

static bool open_hosts(struct trial *trial, struct throng_error *error)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    ENetAddress loopback = {htobe32(INADDR_LOOPBACK), ENET_PORT_ANY};
    bool opened = (trial->server = enet_host_create(&loopback, trial->count, 1, 0, 0));
    for (uint32_t i = 0; opened && i < trial->count; i++)
        opened = (trial->clients[i].host = enet_host_create(&loopback, 1, 1, 0, 0));
    return opened || FAIL(error, THRONG_IO, "cannot open a UDP socket for each of %u clients: %s",
                          trial->count, strerror(errno));
}

static bool connect_client(struct trial *trial, struct client *client, struct throng_error *error)
{
    client->server = host_must(enet_host_connect(client->host, &trial->server->address, 1, 0));
    for (uint64_t deadline_us = host_now_us() + PATIENCE_US; !client->peer;) {
        ENetEvent event;
        enet_host_service(client->host, &event, 0);
        if (enet_host_service(trial->server, &event, 0) > 0 &&
            event.type == ENET_EVENT_TYPE_CONNECT)
            client->peer = event.peer;
        else if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_IO, "a client could not connect");
    }
    client->peer->data = client;
    /* Or the throttle would take the lockstep's pauses for congestion, and drop packets. */
    enet_peer_throttle_configure(client->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
    return true;
}

static void send_to(ENetPeer *peer, const uint8_t *data, size_t size)
{
    ENetPacket *packet = host_must(enet_packet_create(data, size, ENET_PACKET_FLAG_NO_ALLOCATE));
    if (enet_peer_send(peer, 0, packet) != 0)
        enet_packet_destroy(packet); /* its receiver will miss it */
}

/* Waits for one packet, which must be the first `size` bytes of its client's state. */
static bool receive(ENetHost *host, const struct client *client, size_t size,
                    struct throng_error *error)
{
    ENetEvent event;
    for (uint64_t deadline_us = 0;
         enet_host_service(host, &event, 0) <= 0 || event.type != ENET_EVENT_TYPE_RECEIVE;) {
        deadline_us = deadline_us ?: host_now_us() + PATIENCE_US;
        if (host_now_us() > deadline_us)
            return FAIL(error, THRONG_IO, "a packet did not arrive");
    }
    client = client ?: event.peer->data;
    bool same =
        event.packet->dataLength == size && memcmp(event.packet->data, client->state, size) == 0;
    enet_packet_destroy(event.packet);
    return same || FAIL(error, THRONG_CONFLICT, "a packet is not the one that was sent");
}

static bool exchange_acks(struct trial *trial, uint32_t first, uint32_t end,
                          struct throng_error *error)
{
    for (struct client *client = trial->clients + first; client < trial->clients + end; client++) {
        if (!receive(client->host, client, STATE_BYTES, error))
            return false;
        trial->checked++;
        send_to(client->server, client->state, ACK_BYTES);
        enet_host_flush(client->host);
    }
    uint64_t start_ns = host_thread_cpu_ns();
    for (uint32_t i = first; i < end; i++)
        if (!receive(trial->server, NULL, ACK_BYTES, error))
            return false;
    trial->server_ns += host_thread_cpu_ns() - start_ns;
    return true;
}

static bool tick(struct trial *trial, struct throng_error *error)
{
    for (uint32_t i = 0; i < trial->count; i++) {
        for (size_t at = 0; at < STATE_BYTES; at += sizeof(uint64_t)) {
            uint64_t noise = dice_u64(&trial->dice);
            memcpy(trial->clients[i].state + at, &noise, min_u64(sizeof noise, STATE_BYTES - at));
        }
    }
    uint64_t start_ns = host_thread_cpu_ns();
    for (uint32_t i = 0; i < trial->count; i++)
        send_to(trial->clients[i].peer, trial->clients[i].state, STATE_BYTES);
    enet_host_flush(trial->server);
    trial->server_ns += host_thread_cpu_ns() - start_ns;

    for (uint32_t first = 0; first < trial->count; first += GROUP)
        if (!exchange_acks(trial, first, (uint32_t)min_u64(first + GROUP, trial->count), error))
            return false;
    return true;
}

static bool run_ticks(struct trial *trial, uint32_t ticks, struct throng_error *error)
{
    trial->server_ns = trial->server->totalSentData = 0;
    while (ticks--)
        if (!tick(trial, error))
            return false;
    return true;
}

static bool measure(struct trial *trial, struct throng_error *error)
{
    for (uint32_t i = 0; i < trial->count; i++)
        if (!connect_client(trial, &trial->clients[i], error))
            return false;
    if (!run_ticks(trial, METHOD_WARM_TICKS, error))
        return false;
    double best_ns = INFINITY, client_ticks = (double)METHOD_WINDOW_TICKS * trial->count;
    for (int window = 0; window < METHOD_WINDOWS; window++) {
        if (!run_ticks(trial, METHOD_WINDOW_TICKS, error))
            return false;
        best_ns = fmin(best_ns, (double)trial->server_ns / client_ticks);
    }
    printf("{\"version\":1,\"mode\":\"enet\",\"library\":\"ENet %d.%d.%d\",\"clients\":%u,"
           "\"ns_per_client_tick\":%.1f,\"payload_bytes\":%d,\"datagram_bytes\":%.1f,"
           "\"verified_clients\":%u,\"packets_checked\":%" PRIu64 "}\n",
           ENET_VERSION_MAJOR, ENET_VERSION_MINOR, ENET_VERSION_PATCH, trial->count, best_ns,
           STATE_BYTES, trial->server->totalSentData / client_ticks, trial->count, trial->checked);
    return true;
}

static bool run(struct trial *trial, struct throng_error *error)
{
    if (enet_initialize() != 0)
        return FAIL(error, THRONG_IO, "ENet did not start");
    trial->clients = host_allocate(trial->count, sizeof *trial->clients);
    bool good = open_hosts(trial, error) && measure(trial, error);
    for (uint32_t i = 0; i < trial->count; i++)
        enet_host_destroy(trial->clients[i].host);
    enet_host_destroy(trial->server);
    free(trial->clients);
    enet_deinitialize();
    return good;
}

int main(int argc, char **argv)
{
    static const struct field fields[] = {
        {"clients", &field_u32, offsetof(struct trial, count), "N", "how many", .min = 1,
         ENET_PROTOCOL_MAXIMUM_PEER_ID},
        {0},
    };
    (void)argc;
    struct trial trial = {.count = 1000};
    struct throng_error error = {0};
    bool parsed = true;
    struct flag flag;
    for (char *const *words = argv + 1; parsed && *words;)
        parsed = flag_take(&words, fields, &trial, &flag, &error);
    if (parsed && run(&trial, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "throng-bench-enet: %s\n", error.message);
    return parsed ? EXIT_FAILURE : EXIT_USAGE;
}
