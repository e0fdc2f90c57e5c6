#include "bench/check/round.h"

enum {
    FRAME_BYTES = 42 + THRONG_MAX_DATAGRAM_BYTES,
    PACKET_OVERHEAD_BYTES = 80, /* Ethernet, IP, UDP, the link's header and tag, and the frame */
    /* A player's, with the number of its slot. */
    SHORT_RECORD_BYTES = 10,
    FULL_RECORD_BYTES = 18,
    PATIENCE_ROUNDS = 2, /* an open is longer than a record, and is sent until it is acked */
};

uint32_t round_frames(const struct scene *scene, uint32_t tick_hz, bool late_acks)
{
    if (!scene->nearest)
        return 0;
    uint32_t budget = scene->rate_bytes_per_s / tick_hz;
    uint32_t taken = (budget / FRAME_BYTES + 1) * PACKET_OVERHEAD_BYTES +
                     scene->nearest * (late_acks ? FULL_RECORD_BYTES : SHORT_RECORD_BYTES);
    uint32_t turns = max_u64((budget - min_u64(taken, budget)) / FULL_RECORD_BYTES, 1);
    return (scene->players + turns - 1) / turns;
}

uint64_t round_patience_us(const struct scene *scene, uint32_t tick_hz)
{
    return (uint64_t)PATIENCE_ROUNDS * round_frames(scene, tick_hz, true) * US_PER_S / tick_hz;
}
