#include "bench/peers/textbook.h"

#include <stdlib.h>

#include "bench/host.h"
#include "bench/peers/method.h"
#include "bench/workload/walker.h"
#include "dataplane/connection/fast_cipher.h"
#include "protocol/link/link.h"

enum {
    /* Served in a tick, in turn. No connection's work depends on another's, and all is too slow. */
    MOST_SERVED = 256,
    MOST_RELEVANT = 512,
    UPDATE_BYTES = 4 + 3 * 4 + 2, /* the actor's number, its position, its yaw and its health */
    PACKET_UPDATES = (MAX_DATAGRAM_BYTES - LINK_OVERHEAD_BYTES) / UPDATE_BYTES,
    ACK_PAYLOAD_BYTES = 24,
};

struct keys {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t seal[CIPHER_KEY_MAX_BYTES];
    _Alignas(CIPHER_KEY_ALIGN) uint8_t open[CIPHER_KEY_MAX_BYTES];
};

struct candidate {
    float squared_m;
    uint32_t actor;
};

struct textbook {
    const struct scene *scene;
    const struct cipher *cipher;
    struct dice dice;
    struct walker *walkers;
    struct pose *poses;
    struct keys *keys; /* by connection */
    uint32_t next_viewer;
    uint64_t served, updates, checked, mismatches;
    uint8_t ack[LINK_OVERHEAD_BYTES + ACK_PAYLOAD_BYTES]; /* sealed, and the same for all */

    /* Of the connection that was served last. */
    uint32_t viewer, count;
    struct candidate relevant[MOST_RELEVANT];
    uint8_t packets[MOST_RELEVANT / PACKET_UPDATES + 1][MAX_DATAGRAM_BYTES];
};

static const uint8_t nonce[CIPHER_NONCE_BYTES];

/* Timed --------------------------------------------------------------------------------------- */

static int by_distance(const void *a, const void *b)
{
    float first = ((const struct candidate *)a)->squared_m;
    float second = ((const struct candidate *)b)->squared_m;
    return (first > second) - (first < second);
}

static inline float squared_distance(const struct walker *a, const struct walker *b)
{
    float x = a->x_m - b->x_m, y = a->y_m - b->y_m;
    return x * x + y * y;
}

static void find_relevant(struct textbook *book)
{
    const struct walker *walkers = book->walkers, eye = walkers[book->viewer];
    float cull = (float)(book->scene->mover_cull_m * book->scene->mover_cull_m);
    uint32_t count = 0;
    for (uint32_t actor = 0, actors = book->scene->players; actor < actors; actor++) {
        float squared_m = squared_distance(&walkers[actor], &eye);
        if (UNLIKELY(squared_m <= cull) && count < MOST_RELEVANT)
            book->relevant[count++] = (struct candidate){squared_m, actor};
    }
    book->count = count;
    qsort(book->relevant, count, sizeof *book->relevant, by_distance);
}

static inline uint8_t *put_update(uint8_t *at, uint32_t actor, const struct pose *pose)
{
    at = put_u32(put_u32(put_u32(put_u32(at, actor), pose->x_cm), pose->y_cm), pose->z_cm);
    return put_u8(put_u8(at, pose->yaw), pose->health);
}

static void serve(struct textbook *book)
{
    const struct cipher *cipher = book->cipher;
    const struct keys *keys = &book->keys[book->viewer];
    find_relevant(book);
    for (uint32_t first = 0; first < book->count; first += PACKET_UPDATES) {
        uint8_t *packet = book->packets[first / PACKET_UPDATES], *at = packet + LINK_HEADER_BYTES;
        for (uint32_t i = first; i < min_u64(first + PACKET_UPDATES, book->count); i++)
            at = put_update(at, book->relevant[i].actor, &book->poses[book->relevant[i].actor]);
        cipher->seal(cipher, keys->seal, nonce, packet, (size_t)(at - packet) - LINK_HEADER_BYTES);
    }
    uint8_t ack[sizeof book->ack];
    memcpy(ack, book->ack, sizeof ack);
    book->mismatches += !cipher->open(cipher, keys->open, nonce, ack, ACK_PAYLOAD_BYTES);
    book->updates += book->count;
    book->served++;
}

/* Not timed ----------------------------------------------------------------------------------- */

/* Reads the last connection's packets as its client would. */
static bool packets_are_true(struct textbook *book)
{
    for (uint32_t first = 0; first < book->count; first += PACKET_UPDATES) {
        uint8_t *packet = book->packets[first / PACKET_UPDATES], expected[UPDATE_BYTES];
        size_t size = min_u64(PACKET_UPDATES, book->count - first) * UPDATE_BYTES;
        if (!book->cipher->open(book->cipher, book->keys[book->viewer].seal, nonce, packet, size))
            return false;
        for (size_t at = 0; at < size; at += UPDATE_BYTES, book->checked++) {
            uint32_t actor = book->relevant[first + at / UPDATE_BYTES].actor;
            put_update(expected, actor, &book->poses[actor]);
            if (memcmp(packet + LINK_HEADER_BYTES + at, expected, UPDATE_BYTES) != 0)
                return false;
        }
    }
    return true;
}

static double measure_ns(struct textbook *book, uint32_t ticks)
{
    uint32_t players = book->scene->players, served = (uint32_t)min_u64(players, MOST_SERVED);
    uint64_t spent_ns = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (uint32_t player = 0; player < players; player++) {
            walker_step(&book->walkers[player], &book->dice, book->scene->side_m,
                        1.0 / workload_at(0)->tick_hz);
            book->poses[player] = walker_pose(&book->walkers[player]);
        }
        uint64_t start_ns = host_thread_cpu_ns();
        for (uint32_t i = 0; i < served; i++) {
            book->viewer = book->next_viewer++ % players;
            serve(book);
        }
        spent_ns += host_thread_cpu_ns() - start_ns;
        book->mismatches += !packets_are_true(book);
    }
    return (double)spent_ns / ticks / served;
}

static void populate(struct textbook *book)
{
    static const uint8_t raw[KEY_BYTES];
    uint32_t players = book->scene->players;
    book->walkers = host_allocate(players, sizeof *book->walkers);
    book->poses = host_allocate(players, sizeof *book->poses);
    book->keys = host_allocate(players, sizeof *book->keys);
    for (uint32_t player = 0; player < players; player++) {
        book->walkers[player] = walker_place(&book->dice, book->scene->side_m);
        book->cipher->expand(book->cipher, book->keys[player].seal, raw);
        book->cipher->expand(book->cipher, book->keys[player].open, raw);
    }
    book->cipher->seal(book->cipher, book->keys[0].open, nonce, book->ack, ACK_PAYLOAD_BYTES);
}

static json_t *make_report(const struct textbook *book, double best_ns)
{
    json_t *report = json_pack("{si ss}", "version", 1, "mode", mode_name(MODE_TEXTBOOK));
    report_count(report, "clients", book->scene->players);
    report_real(report, "ns_per_client_tick", best_ns, 1);
    report_real(report, "updates_per_client_tick", ratio(book->updates, book->served), 1);
    report_count(report, "payload_bytes_per_update", UPDATE_BYTES);
    report_count(report, "updates_checked", book->checked);
    report_count(report, "mismatches", book->mismatches);
    return report;
}

bool textbook_run(const struct options *options, json_t **report, struct throng_error *error)
{
    struct fast_ciphers *ciphers = host_must(fast_ciphers_create());
    struct textbook *book = host_allocate(1, sizeof *book);
    book->scene = &options->scene;
    book->cipher = fast_ciphers_get(ciphers, CIPHER_AES_256_GCM)
                       ?: fast_ciphers_get(ciphers, CIPHER_CHACHA20_POLY1305);
    book->dice = dice_from_seed(options->seed, DICE_PLAYERS);
    populate(book);

    double best_ns = INFINITY;
    measure_ns(book, METHOD_WARM_TICKS);
    for (int window = 0; window < METHOD_WINDOWS; window++)
        best_ns = fmin(best_ns, measure_ns(book, METHOD_WINDOW_TICKS));
    *report = make_report(book, best_ns);
    bool good = !book->mismatches || FAIL(error, THRONG_CONFLICT, "a packet did not read back");

    free(book->walkers);
    free(book->poses);
    free(book->keys);
    free(book);
    fast_ciphers_destroy(ciphers);
    return good;
}
