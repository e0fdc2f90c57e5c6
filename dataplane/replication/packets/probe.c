#include "dataplane/replication/packets/probe.h"

#include "protocol/traits.h"

enum {
    /* Added to the wait that was measured, for a client's frame and a shaper's burst. */
    DOUBT_US = 40 * US_PER_MS,
    PAUSE_ROUNDS = 2, /* for a queue to drain, or a backlog to build for a larger probe */
    MOST_RETRIES = 3, /* of a probe that shows neither a higher rate nor a limit, as when lost */
};

/*
 * The first packet waited for none. With no wait at all to go by, the rest did not either.
 *
 * Most clients' probes are one packet, which passes a shaper at any rate. If it met no queue, the
 * rate steps up: only on a path so short that a step too far is soon seen, and only to well below
 * the rate that last filled a queue. Until one has, there is no step.
 */
static uint64_t rate_shown(const struct congestion *congestion, const struct tolerance *tolerance,
                           uint64_t queue_us, uint32_t packet_bytes)
{
    uint64_t bytes = congestion->probe.acked_bytes;
    bool is_base_sure = congestion->last_rtt_us; /* it is not from probes alone */
    bool is_clear = is_base_sure && queue_us <= tolerance->queue_us / 4;
    if (is_clear && 4 * bytes >= 7UL * packet_bytes)
        return bytes * US_PER_S / DOUBT_US;
    bool steps = is_clear && congestion->base_rtt_us <= ROUND_US;
    uint64_t stepped =
        min_u64(congestion->rate_bytes_per_s * 7UL / 6, congestion->rate_before_queue * 3UL / 4);
    return max_u64((bytes - min_u64(bytes, packet_bytes)) * US_PER_S / (queue_us + DOUBT_US),
                   steps ? stepped : 0);
}

void probe_end(struct congestion *congestion, const struct tolerance *tolerance,
               uint32_t packet_bytes)
{
    struct path_probe *probe = &congestion->probe;
    uint64_t queue_us = probe->rtt_us - min_u64(probe->rtt_us, congestion->base_rtt_us);
    uint64_t before = congestion->rate_bytes_per_s;
    uint64_t shown =
        probe->has_lost ? 0 : rate_shown(congestion, tolerance, queue_us, packet_bytes);
    uint64_t rate = min_u64(max_u64(before, shown), HIGHEST_RATE_BYTES_PER_S);
    congestion->rate_bytes_per_s = (uint32_t)rate;

    /* What may have another cause shows no higher rate, and no limit either. */
    bool has_queued =
        !probe->has_stalled &&
        queue_us > tolerance->queue_us / 2 + 3UL * congestion->jitter_us + tolerance->late.us;
    if (has_queued) {
        congestion->ceiling_bytes_per_s =
            (uint32_t)max_u64(congestion->ceiling_bytes_per_s, rate + rate / 7);
        congestion->calm_rounds = 0;
    }
    bool has_gained = rate >= before + before / 8;
    bool retries = !has_gained && !has_queued && probe->retry_count < MOST_RETRIES;
    uint8_t pause_rounds = has_gained && !has_queued ? 0 : PAUSE_ROUNDS;
    if (probe->pause_rounds > PAUSE_ROUNDS) /* a cut for loss came while this one was out */
        pause_rounds = probe->pause_rounds;
    *probe = (struct path_probe){.is_wanted = has_gained || probe->has_stalled || retries,
                                 .retry_count = retries ? probe->retry_count + 1 : 0,
                                 .is_bold = queue_us <= tolerance->queue_us / 4,
                                 .pause_rounds = pause_rounds};
}
