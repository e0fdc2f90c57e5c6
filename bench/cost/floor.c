#include "bench/cost/floor.h"

#include <stdlib.h>

#include "bench/check/strip.h"
#include "bench/host.h"
#include "bench/workload/walker.h"
#include "bench/workload/workload.h"
#include "dataplane/connection/fast_cipher.h"
#include "protocol/link/link.h"

enum {
    HISTORY = 9, /* a record suits a client that has any of the eight poses before its own */
    SLOTS = 256,
    PACKETS = 1024, /* written in turn, as a ring's buffers are */
    PACKET_BYTES = 2048,
    PREAMBLE_BYTES = 16, /* for the frame's number and the map of slots */
    ACK_PAYLOAD_BYTES = 24,
    HEADER_OFFSET = CACHE_LINE_BYTES - LINK_HEADER_BYTES, /* so that the payload starts a line */
};

struct shared_record {
    uint8_t bytes[15], size;
};

struct connection {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t seal_key[CIPHER_KEY_MAX_BYTES];
    _Alignas(CIPHER_KEY_ALIGN) uint8_t open_key[CIPHER_KEY_MAX_BYTES];
    uint32_t players[SLOTS];
    uint64_t open[SLOTS / 64];
};

struct floor {
    _Alignas(CACHE_LINE_BYTES) uint8_t packets[PACKETS][PACKET_BYTES];
    struct fast_ciphers *ciphers;
    const struct cipher *cipher;
    struct scene scene;
    struct dice dice;
    uint64_t tick;
    struct walker *walkers;
    struct pose (*history)[HISTORY];
    struct shared_record *records;
    struct connection *connections;
};

static const uint8_t nonce[CIPHER_NONCE_BYTES];

/* Not timed ----------------------------------------------------------------------------------- */

static unsigned bits_to_tell(uint32_t spread)
{
    return spread ? bit_length(spread) + 1 : 0;
}

/* It is as long as low-bits coding makes it. Nobody reads it, so any bytes will do. */
static struct shared_record encode(const struct pose history[HISTORY], const struct pose *now)
{
    uint32_t across = 0, up = 0;
    bool hurt = false;
    for (const struct pose *then = history; then < history + HISTORY; then++) {
        across |= abs(now->x_cm - then->x_cm) | abs(now->y_cm - then->y_cm);
        up |= abs(now->z_cm - then->z_cm);
        hurt |= now->health != then->health;
    }
    unsigned bits = 8 + 2 * bits_to_tell(across) + bits_to_tell(up) + YAW_BITS + (hurt ? 8 : 0);
    struct shared_record record = {.size = (bits + 7) / 8};
    put_u32(put_u32(record.bytes, now->x_cm), now->y_cm);
    return record;
}

static void advance(struct floor *floor)
{
    double tick_s = 1.0 / workload_at(0)->tick_hz;
    size_t newest = floor->tick++ % HISTORY;
    for (uint32_t player = 0; player < floor->scene.players; player++) {
        walker_step(&floor->walkers[player], &floor->dice, floor->scene.side_m, tick_s);
        floor->history[player][newest] = walker_pose(&floor->walkers[player]);
        floor->records[player] = encode(floor->history[player], &floor->history[player][newest]);
    }
}

static void open_slots(struct floor *floor, const struct pose *poses)
{
    struct strip strip = strip_make(poses, floor->scene.players);
    double cull_cm = floor->scene.mover_cull_m * CM_PER_M;
    for (uint32_t viewer = 0; viewer < floor->scene.players; viewer++) {
        struct connection *connection = &floor->connections[viewer];
        struct strip_run run = strip_near(&strip, &poses[viewer], cull_cm);
        for (uint32_t slot = 0; run.at < run.end && slot < SLOTS; run.at++) {
            if (!pose_is_within(&run.at->pose, &poses[viewer], cull_cm))
                continue;
            connection->players[slot] = run.at->index;
            connection->open[slot / 64] |= bit_at(slot % 64);
            slot++;
        }
    }
    strip_free(&strip);
}

/* Every connection has its own copy of its keys, and that is all that the time depends on. */
static void make_keys(struct floor *floor)
{
    static const uint8_t raw[KEY_BYTES];
    const struct cipher *cipher = floor->cipher;
    for (uint32_t viewer = 0; viewer < floor->scene.players; viewer++) {
        cipher->expand(cipher, floor->connections[viewer].seal_key, raw);
        cipher->expand(cipher, floor->connections[viewer].open_key, raw);
    }
}

struct floor *floor_create(uint32_t clients, uint64_t seed)
{
    struct floor *floor = host_allocate(1, sizeof *floor);
    floor->ciphers = host_must(fast_ciphers_create());
    floor->cipher = fast_ciphers_get(floor->ciphers, CIPHER_AES_256_GCM)
                        ?: fast_ciphers_get(floor->ciphers, CIPHER_CHACHA20_POLY1305);
    floor->scene = arena_scene(clients);
    floor->dice = dice_from_seed(seed, DICE_PLAYERS);
    floor->walkers = host_allocate(clients, sizeof *floor->walkers);
    floor->history = host_allocate(clients, sizeof *floor->history);
    floor->records = host_allocate(clients, sizeof *floor->records);
    floor->connections = host_allocate(clients, sizeof *floor->connections);

    struct pose *poses = host_allocate(clients, sizeof *poses);
    for (uint32_t player = 0; player < clients; player++) {
        floor->walkers[player] = walker_place(&floor->dice, floor->scene.side_m);
        poses[player] = walker_pose(&floor->walkers[player]);
    }
    open_slots(floor, poses);
    free(poses);
    make_keys(floor);
    while (floor->tick < HISTORY)
        advance(floor);
    return floor;
}

void floor_destroy(struct floor *floor)
{
    fast_ciphers_destroy(floor->ciphers);
    free(floor->walkers);
    free(floor->history);
    free(floor->records);
    free(floor->connections);
    free(floor);
}

/* Timed --------------------------------------------------------------------------------------- */

static inline void serve(const struct floor *floor, const struct connection *connection,
                         uint8_t *packet)
{
    const struct shared_record *records = floor->records;
    const struct cipher *cipher = floor->cipher;
    uint8_t *payload = packet + LINK_HEADER_BYTES, *at = payload + PREAMBLE_BYTES;
    for (size_t block = 0; block < COUNT_OF(connection->open); block++) {
        FOR_EACH_BIT (slot, connection->open[block]) {
            const struct shared_record *record = &records[connection->players[block * 64 + slot]];
            memcpy(at, record, sizeof *record);
            at += record->size;
        }
    }
    cipher->seal(cipher, connection->seal_key, nonce, packet, (size_t)(at - payload));

    /* Any bytes take as long to open as an ack does. Putting a true one there is a NIC's work. */
    cipher->open(cipher, connection->open_key, nonce, packet, ACK_PAYLOAD_BYTES);
}

double floor_measure_ns(struct floor *floor, uint32_t ticks)
{
    uint32_t clients = floor->scene.players;
    uint64_t spent_ns = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        advance(floor);
        uint64_t start_ns = host_thread_cpu_ns();
        for (uint32_t viewer = 0; viewer < clients; viewer++) {
            const char *next = (const char *)&floor->connections[min_u64(viewer + 1, clients - 1)];
            for (size_t at = 0; at < sizeof(struct connection); at += CACHE_LINE_BYTES)
                __builtin_prefetch(next + at);
            serve(floor, &floor->connections[viewer],
                  floor->packets[viewer % PACKETS] + HEADER_OFFSET);
        }
        spent_ns += host_thread_cpu_ns() - start_ns;
    }
    return (double)spent_ns / ticks / clients;
}
