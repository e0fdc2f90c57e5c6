#include "dataplane/replication/packets/congestion.h"

#include <math.h>

#include "protocol/traits.h"

enum {
    NO_RTT = UINT32_MAX,
    /* At 10% random loss and the default tolerance, this is met once in about a million packets. */
    MOST_EXCESS_LOSS = 8,
    /* Loss that no rate cures must still leave enough to play on. */
    LOWEST_RATE_FOR_LOSS = 8000,
    MOST_VAIN_CUTS = 3,
    DRAIN_US = 500 * US_PER_MS,
    MOST_CALM_ROUNDS = 32,
    MOST_HALF_FULL_ROUNDS = 10,
    POLICED_ROUNDS = 40, /* without a probe, which a policer lets through as a burst */
};

struct congestion congestion_start(uint32_t rate_bytes_per_s, uint64_t now_us)
{
    return (struct congestion){
        .rate_bytes_per_s = rate_bytes_per_s,
        .round_began_us = (uint32_t)now_us,
        .least_rtt_us = NO_RTT,
        .base_rtt_us = NO_RTT,
        .cut_us = (uint32_t)now_us,
        .probe = {.is_wanted = true, .is_bold = true},
    };
}

void congestion_restart(struct congestion *congestion, uint64_t now_us)
{
    struct congestion fresh = congestion_start(congestion->rate_bytes_per_s, now_us);
    fresh.calm_rounds = congestion->calm_rounds;
    *congestion = fresh;
}

static bool was_sent_since_cut(const struct congestion *congestion, uint32_t age_us,
                               uint64_t now_us)
{
    return age_us <= (uint32_t)now_us - congestion->cut_us;
}

void congestion_lose(struct congestion *congestion, const struct tolerance *tolerance,
                     uint32_t bytes, uint32_t sent_us, uint64_t now_us)
{
    congestion->lost_bytes += bytes;
    if (was_sent_since_cut(congestion, (uint32_t)now_us - sent_us, now_us))
        congestion->excess_loss = fmaxf(congestion->excess_loss, 0) + 1 - tolerance->loss;
}

static void cut(struct congestion *congestion, float rate, float lowest, float delivered)
{
    congestion->ceiling_bytes_per_s = (uint32_t)delivered;
    congestion->rate_bytes_per_s =
        (uint32_t)fminf(fmaxf(rate, lowest), (float)congestion->rate_bytes_per_s);
    congestion->calm_rounds = 0;
    congestion->probe.is_bold = false;
}

/* A delay that cuts do not shorten is not our queue: the route has changed, or others fill it. */
static bool is_our_queue(struct congestion *congestion, uint32_t queue_us, uint64_t now_us)
{
    if (!was_sent_since_cut(congestion, congestion->least_rtt_us, now_us))
        return true;
    bool shrank = queue_us + queue_us / 8 < congestion->cut_queue_us;
    congestion->vain_cuts = shrank ? 0 : congestion->vain_cuts + 1;
    congestion->cut_us = (uint32_t)now_us;
    congestion->cut_queue_us =
        shrank ? queue_us : (uint32_t)max_u64(queue_us, congestion->cut_queue_us);
    return congestion->vain_cuts <= MOST_VAIN_CUTS;
}

/* Behind a queue, what is delivered is what the path carries. One round of it is a hiccup. */
static void follow_delay(struct congestion *congestion, const struct tolerance *tolerance,
                         float delivered, uint64_t now_us)
{
    congestion->base_rtt_us = (uint32_t)min_u64(congestion->base_rtt_us, congestion->least_rtt_us);
    uint32_t queue_us = congestion->least_rtt_us - congestion->base_rtt_us;
    queue_us -= (uint32_t)min_u64(queue_us, tolerance->late.us);
    if (queue_us > tolerance->queue_us / 4)
        congestion->probe.pause_rounds = (uint8_t)max_u64(congestion->probe.pause_rounds, 1);
    /* A queue that we fill only grows, so delay that comes and goes is not one. */
    queue_us -= (uint32_t)min_u64(queue_us, 3UL * congestion->jitter_us);
    bool was_filling = congestion->is_filling;
    /* One that stays half full is a route that is a little longer. */
    if (queue_us <= tolerance->queue_us / 2 || queue_us > tolerance->queue_us)
        congestion->half_full_rounds = 0;
    else if (congestion->half_full_rounds < MOST_HALF_FULL_ROUNDS)
        congestion->half_full_rounds++;
    congestion->is_filling =
        queue_us > tolerance->queue_us / 2 && congestion->half_full_rounds < MOST_HALF_FULL_ROUNDS;
    if (LIKELY(queue_us <= tolerance->queue_us)) {
        congestion->is_queued = false;
        return;
    }
    if (!congestion->is_queued) {
        congestion->is_queued = true;
        congestion->rate_before_queue = congestion->rate_bytes_per_s;
        congestion->vain_cuts = 0;
        congestion->cut_queue_us = 0;
        if (!was_filling)
            return;
    }
    if (!is_our_queue(congestion, queue_us, now_us)) {
        congestion->base_rtt_us = congestion->least_rtt_us;
        congestion->rate_bytes_per_s = congestion->rate_before_queue;
        congestion->is_filling = false;
        congestion->is_queued = false;
        return;
    }
    /* Each cut that was vain makes the next deeper, so that our own queue cannot outlast them. */
    float most = 0.85F - 0.1F * fmaxf((float)congestion->vain_cuts - 1, 0);
    float part = fmaxf(1 - (float)queue_us / DRAIN_US, 0.5F);
    cut(congestion, delivered * fminf(part, most), LOWEST_RATE_BYTES_PER_S, delivered);
    /* If it was a stall after all, the first probe after it shows that. */
    congestion->probe.is_wanted = true;
}

/*
 * Halfway back to the ceiling in each round, slowly through it, and then ever faster, since the
 * path has changed. On a long path a round trip counts as a round.
 */
static void grow(struct congestion *congestion)
{
    uint64_t rate = congestion->rate_bytes_per_s, ceiling = congestion->ceiling_bytes_per_s;
    uint64_t round_us =
        congestion->base_rtt_us == NO_RTT ? ROUND_US : max_u64(congestion->base_rtt_us, ROUND_US);
    if (rate > ceiling + ceiling / 3 && !congestion->is_filling)
        congestion->calm_rounds +=
            congestion->calm_rounds * round_us < (uint64_t)MOST_CALM_ROUNDS * ROUND_US;
    uint64_t step = congestion->is_filling ? 0 : rate * (2U + congestion->calm_rounds) / 128;
    if (rate < ceiling / 8 * 7 && !congestion->is_filling)
        step = max_u64(step, (ceiling / 8 * 7 - rate) / 2);
    step = step * ROUND_US / round_us;
    congestion->rate_bytes_per_s =
        (uint32_t)min_u64(congestion->rate_bytes_per_s + step, HIGHEST_RATE_BYTES_PER_S);
}

static void follow_calm(struct congestion *congestion, const struct tolerance *tolerance)
{
    congestion->probe.is_wanted |= !congestion->is_pressed || congestion->calm_rounds;
    if ((congestion->is_pressed && !congestion->probe.is_out) ||
        congestion->rate_bytes_per_s < tolerance->initial_bytes_per_s)
        grow(congestion);
}

bool congestion_end_round(struct congestion *congestion, const struct tolerance *tolerance,
                          bool in_flight, uint64_t now_us)
{
    uint32_t before = congestion->rate_bytes_per_s;
    float per_s = (float)US_PER_S / (float)((uint32_t)now_us - congestion->round_began_us);
    float delivered = (float)congestion->acked_bytes * per_s;
    bool is_idle = congestion->least_rtt_us == NO_RTT && !in_flight;
    if (congestion->least_rtt_us != NO_RTT || is_idle || congestion->probe.pause_rounds > 1)
        congestion->probe.pause_rounds -= congestion->probe.pause_rounds > 0;
    if (congestion->least_rtt_us != NO_RTT)
        follow_delay(congestion, tolerance,
                     (delivered + (float)congestion->delivered_bytes_per_s) / 2, now_us);

    if (UNLIKELY(congestion->excess_loss >= MOST_EXCESS_LOSS)) {
        float offered = delivered + (float)congestion->lost_bytes * per_s;
        float sent = fminf(offered, (float)before);
        float passes = (delivered + (float)congestion->delivered_bytes_per_s) / 2;
        cut(congestion, fminf(fmaxf(passes, 0.5F * sent), 0.7F * sent), LOWEST_RATE_FOR_LOSS,
            delivered);
        congestion->excess_loss = 0;
        congestion->probe.pause_rounds = POLICED_ROUNDS;
        congestion->cut_us = (uint32_t)now_us;
    } else if (!congestion->lost_bytes &&
               (is_idle || (congestion->acked_bytes && !congestion->is_queued))) {
        follow_calm(congestion, tolerance);
    }
    congestion->is_pressed = false;
    congestion->delivered_bytes_per_s = (uint32_t)delivered;
    congestion->round_began_us = (uint32_t)now_us;
    congestion->acked_bytes = congestion->lost_bytes = 0;
    congestion->least_rtt_us = NO_RTT;
    return congestion->rate_bytes_per_s < before;
}
